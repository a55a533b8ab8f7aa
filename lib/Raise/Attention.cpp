//===- Attention.cpp - Recognising attention ------------------------------===//
//
// The match walks back from the last contraction. On the way it carries a view
// that says which element of the tensor at hand belongs to each score, so
// reshapes and transposes need no cases of their own.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"

#include "Composition.h"
#include "ZeroedNaN.h"
#include "ingot/Dialect/IngotOps.h"

using namespace mlir;
using namespace mlir::ingot;

/// The most elementwise ops to look through, far more than scaling, capping and
/// masking scores takes. It bounds the recursion.
static constexpr size_t kMaxScoreSteps = 32;

namespace {
/// A sum of products. Each view has the axes of the result, and then the axis
/// that is summed.
struct SumOfProducts {
  View lhs;
  View rhs;
  View result;
};
} // namespace

/// Returns the input of `op` that gives `scalar`, perhaps widened.
static OpOperand *getFactor(linalg::GenericOp op, Value scalar) {
  if (auto widen = scalar.getDefiningOp<arith::ExtFOp>())
    scalar = widen.getIn();
  if (!llvm::is_contained(op.getRegionInputArgs(), scalar))
    return nullptr;
  OpOperand *factor = op.getMatchingOpOperand(cast<BlockArgument>(scalar));
  return op.isScalar(factor) ? nullptr : factor;
}

/// Returns the extents of the loops of `op`. Two factors may have different
/// names for the dynamic size of a sum, and then `leader` has the last word.
static Shape getExtentsLedBy(linalg::GenericOp op, OpOperand &leader) {
  Shape extents = getLoopExtents(op);
  AffineMap map = op.getMatchingIndexingMap(&leader);
  SmallVector<unsigned> summed;
  op.getReductionDims(summed);
  for (unsigned loop : summed)
    if (std::optional<unsigned> axis =
            map.getResultPosition(getAffineDimExpr(loop, op.getContext()));
        axis && !extents[loop].isStatic())
      extents[loop] = Extent::of(leader.get(), *axis);
  return extents;
}

/// `lhs` is the multiplication's operand number `lhsNumber`.
static std::optional<SumOfProducts> matchSumOfProducts(Value tensor,
                                                       unsigned lhsNumber = 0) {
  std::optional<Accumulation> sum = Accumulation::match(tensor);
  if (!sum || !isa<arith::AddFOp>(sum->combiner) || !sum->initial.isZero())
    return std::nullopt;
  auto multiply = sum->element.getDefiningOp<arith::MulFOp>();
  if (!multiply)
    return std::nullopt;
  linalg::GenericOp op = sum->op;
  OpOperand *left = getFactor(op, multiply->getOperand(lhsNumber));
  OpOperand *right = getFactor(op, multiply->getOperand(1 - lhsNumber));
  if (!left || !right)
    return std::nullopt;
  Shape extents = getExtentsLedBy(op, *left);
  auto getView = [&](OpOperand *operand) {
    return View::of(operand->get())
        .through(op.getMatchingIndexingMap(operand), extents);
  };
  std::optional<View> lhs = getView(left);
  std::optional<View> rhs = getView(right);
  std::optional<View> result = getView(op.getDpsInitOperand(0));
  auto order = result ? result->getDenseOrder() : std::nullopt;
  if (!lhs || !rhs || !order)
    return std::nullopt;

  Shape shape = result->permute(*order).sizes;
  if (product(shape) != product(getShape(tensor)))
    return std::nullopt;
  Extent summed = 1;
  for (int64_t loop : llvm::seq(result->getRank()))
    if (!llvm::is_contained(*order, loop)) {
      order->push_back(loop);
      summed = summed * result->sizes[loop];
    }
  shape.push_back(summed);
  for (std::optional<View> *view : {&lhs, &rhs, &result}) {
    *view = (*view)->permute(*order).reshape(shape);
    if (!*view)
      return std::nullopt;
  }
  return SumOfProducts{*lhs, *rhs, *result};
}

AttentionOperand AttentionOperand::ofVectors(View view) {
  Extent size = view.sizes.pop_back_val();
  Extent stride = view.strides.pop_back_val();
  return {view, size, stride};
}

/// Returns the op that defines `tensor`, if its body can move into a score
/// region, where there are no indices.
static linalg::GenericOp getMovableStep(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || !isElementwiseGeneric(op) || !hasOneReader(tensor))
    return {};
  for (Operation &step : op.getBody()->without_terminator())
    if (!step.hasTrait<OpTrait::Elementwise>() &&
        !step.hasTrait<OpTrait::ConstantLike>())
      return {};
  return op;
}

/// Returns what `op` reads of each input for the elements `view` of its result.
static std::optional<ScoreStep> getReads(linalg::GenericOp op,
                                         const View &view) {
  ScoreStep step{op, {}};
  for (OpOperand *input : op.getDpsInputOperands()) {
    std::optional<View> read = View::ofOperand(op, *input);
    step.extras.push_back(read ? compose(view, *read) : std::nullopt);
    if (!step.extras.back() && !op.isScalar(input))
      return std::nullopt;
  }
  return step;
}

/// Returns whether `view` has the same element for all the keys of a row.
static bool ignoresKeys(const View &view, const Extent &keys) {
  View flat = view.coalesce();
  return flat.strides.back() == 0 && flat.sizes.back().divide(keys);
}

/// Fills in the query and the key of `match`, if `scores` are their products.
static bool matchProducts(const View &scores, AttentionMatch &match) {
  std::optional<SumOfProducts> products = matchSumOfProducts(scores.source);
  if (!products || !hasOneReader(scores.source))
    return false;
  match.productType = getElementTypeOrSelf(scores.source);
  match.query = AttentionOperand::ofVectors(products->lhs);
  match.key = AttentionOperand::ofVectors(products->rhs);
  for (AttentionOperand *operand : {&match.query, &match.key}) {
    std::optional<View> starts = compose(scores, operand->starts);
    if (!starts)
      return false;
    operand->starts = *starts;
  }
  if (!ignoresKeys(match.query.starts, match.keys))
    std::swap(match.query, match.key);
  return ignoresKeys(match.query.starts, match.keys);
}

/// Fills in the part of `match` that computes `scores`.
static bool matchScores(const View &scores, AttentionMatch &match,
                        size_t depth = 0) {
  linalg::GenericOp op = getMovableStep(scores.source);
  if (!op)
    return matchProducts(scores, match);
  std::optional<ScoreStep> step = getReads(op, scores);
  if (!step || depth == kMaxScoreSteps)
    return false;
  for (std::optional<View> &read : step->extras)
    if (read && matchScores(*read, match, depth + 1)) {
      read.reset();
      match.steps.push_back(*step);
      return true;
    }
  return false;
}

/// Looks through a generic that only changes the precision or the layout of
/// the elements that `view` reads.
static View skipConversion(const View &view) {
  linalg::GenericOp op = getMovableStep(view.source);
  if (!op || op.getInputs().size() != 1)
    return view;
  Value scalar = getYielded(op);
  if (isa_and_present<arith::ExtFOp, arith::TruncFOp>(scalar.getDefiningOp()) &&
      scalar.getType().getIntOrFloatBitWidth() >= 16)
    scalar = scalar.getDefiningOp()->getOperand(0);
  std::optional<ScoreStep> step = getReads(op, view);
  if (!step || scalar != op.getBody()->getArgument(0))
    return view;
  return step->extras.front().value_or(view);
}

/// Fills in the part of `match` that computes `weights`, if they are a softmax
/// over the keys.
static bool matchWeights(const View &weights, AttentionMatch &match) {
  View view = skipConversion(weights);
  if (!hasOneReader(view.source))
    return false;
  if (std::optional<View> kept = matchZeroedNaN(view.source)) {
    std::optional<View> composed = compose(view, *kept);
    match.nanAsZero = composed.has_value();
    view = composed.value_or(view);
  }
  auto softmax = view.source.getDefiningOp<SoftmaxOp>();
  if (!softmax || softmax.getLog())
    return false;
  View whole = View::of(softmax);
  if (view.sizes.back() != match.keys ||
      whole.sizes[softmax.getAxis()] != match.keys ||
      whole.strides[softmax.getAxis()] != view.strides.back())
    return false;
  std::optional<View> scores = compose(view, View::of(softmax.getInput()));
  if (!scores || !matchScores(*scores, match))
    return false;

  // The op computes everything in one type, which must be the graph's too.
  Type type = getAccumulatorType(getElementTypeOrSelf(softmax.getType()));
  return llvm::all_of(
      ArrayRef{&match.query, &match.key, &match.value, &match.result},
      [&](const AttentionOperand *operand) {
        return getAccumulatorType(
                   getElementTypeOrSelf(operand->starts.source)) == type;
      });
}

/// Matches attention in which `last.lhs` holds the probabilities.
static std::optional<AttentionMatch> matchWeighing(const SumOfProducts &last) {
  // The weights change from row to row, but not along a value.
  SmallVector<int64_t> order;
  SmallVector<int64_t> alongValue;
  int64_t keyAxis = last.lhs.getRank() - 1;
  for (int64_t axis : llvm::seq(keyAxis))
    (last.lhs.strides[axis] == 0 ? alongValue : order).push_back(axis);
  AttentionMatch match;
  match.rows = product(last.lhs.permute(order).sizes);
  match.keys = last.lhs.sizes.back();
  order.push_back(keyAxis);
  View weights = last.lhs.permute(order);

  Shape shape = weights.sizes;
  shape.push_back(product(last.lhs.permute(alongValue).sizes));
  order.append(alongValue);
  std::optional<View> value = last.rhs.permute(order).reshape(shape);
  std::optional<View> result = last.result.permute(order).reshape(shape);
  if (!value || !result || match.keys == 1 || product(shape) == 0)
    return std::nullopt;
  match.value = AttentionOperand::ofVectors(*value);
  match.result = AttentionOperand::ofVectors(*result);
  return matchWeights(weights, match) ? std::optional(match) : std::nullopt;
}

std::optional<AttentionMatch> AttentionMatch::match(Value result) {
  for (unsigned weights : {0, 1})
    if (std::optional<SumOfProducts> last = matchSumOfProducts(result, weights))
      if (std::optional<AttentionMatch> found = matchWeighing(*last))
        return found;
  return std::nullopt;
}
