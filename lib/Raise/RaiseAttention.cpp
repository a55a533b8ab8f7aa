//===- RaiseAttention.cpp - Building attention from a match ---------------===//

#include "Attention.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RAISEATTENTIONPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static SmallVector<View *> getExtraViews(AttentionMatch &match) {
  SmallVector<View *> views;
  for (ScoreStep &step : match.steps)
    for (std::optional<View> &extra : step.extras)
      if (extra)
        views.push_back(&*extra);
  return views;
}

/// Brings every view of `match` to one shape, `[batch..., queries, keys]`.
static LogicalResult unifyShapes(AttentionMatch &match) {
  SmallVector<View *> views = getExtraViews(match);
  views.append({&match.query.starts, &match.key.starts, &match.value.starts,
                &match.result.starts});
  Shape shape{match.rows, match.keys};
  for (View *view : views) {
    std::optional<Shape> refined = refineShapes(shape, view->coalesce().sizes);
    if (!refined || refined->back() != match.keys)
      return failure();
    shape = *refined;
  }
  // A unit axis stands in for the queries if each row has keys of its own.
  shape.insert(shape.begin(), 1);
  for (View *view : views) {
    std::optional<View> split = view->reshape(shape);
    if (!split)
      return failure();
    *view = *split;
  }

  // Queries share keys and values. The rest of the rows' axes are the batch.
  int64_t keys = std::ssize(shape) - 1;
  int64_t queries = keys - 1;
  while (queries > 0 && (match.key.starts.strides[queries] != 0 ||
                         match.value.starts.strides[queries] != 0))
    --queries;
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq<int64_t>(1, keys));
  llvm::erase(order, queries);
  order.append({queries, keys});
  for (View *view : views)
    *view = view->permute(order);
  return success();
}

/// Returns the vectors of `operand`, without `axis`, along which they repeat.
static View getVectors(const AttentionOperand &operand, int64_t axis) {
  View view = operand.starts;
  view.sizes.erase(view.sizes.begin() + axis);
  view.strides.erase(view.strides.begin() + axis);
  view.sizes.push_back(operand.vectorSize);
  view.strides.push_back(operand.vectorStride);
  return view;
}

static void buildScoreRegion(AttentionOp op, const AttentionMatch &match) {
  OpBuilder b(op);
  Location loc = op.getLoc();
  Type type = getAccumulatorType(op.getQuery().getType().getElementType());
  Block *block = b.createBlock(&op.getScore(), {}, type, loc);
  Value score = block->getArgument(0);
  if (match.scale != 1)
    score = arith::MulFOp::create(
        b, loc, score,
        arith::ConstantOp::create(b, loc, b.getFloatAttr(type, match.scale)));
  score = buildFloatCast(b, loc, score, match.productType);
  for (ScoreStep step : match.steps) {
    IRMapping mapping;
    for (auto [input, argument, extra] : llvm::zip_equal(
             step.op.getInputs(), step.op.getRegionInputArgs(), step.extras)) {
      if (extra)
        mapping.map(argument, block->addArgument(argument.getType(), loc));
      else
        mapping.map(argument, isa<TensorType>(input.getType()) ? score : input);
    }
    for (Operation &scalar : step.op.getBody()->without_terminator())
      b.clone(scalar, mapping);
    score = mapping.lookupOrDefault(getYielded(step.op));
  }
  YieldOp::create(b, loc, buildFloatCast(b, loc, score, type));
}

static void raiseAttention(linalg::GenericOp last) {
  if (last.getNumResults() != 1)
    return;
  std::optional<AttentionMatch> match =
      AttentionMatch::match(last.getResult(0));
  if (!match)
    return;
  // The operands' own shapes may have no common refinement.
  AttentionMatch direct = *match;
  direct.bypassCopies();
  if (succeeded(unifyShapes(direct)))
    match = direct;
  else if (failed(unifyShapes(*match)))
    return;
  int64_t keys = match->query.starts.getRank() - 1;
  int64_t queries = keys - 1;
  View written = getVectors(match->result, keys);
  std::optional<SmallVector<int64_t>> layout = written.getDenseOrder();
  if (!layout)
    return;

  OpBuilder b(last);
  Location loc = last.getLoc();
  Value query = getVectors(match->query, keys).build(b, loc);
  Value key = getVectors(match->key, queries).build(b, loc);
  Value value = getVectors(match->value, queries).build(b, loc);
  SmallVector<Value> extras = llvm::map_to_vector(
      getExtraViews(*match), [&](View *view) { return view->build(b, loc); });
  auto type = RankedTensorType::get(
      llvm::map_to_vector(written.sizes,
                          [](const Extent &size) {
                            return size.getStatic().value_or(
                                ShapedType::kDynamic);
                          }),
      getElementTypeOrSelf(written.source));
  auto attention = AttentionOp::create(b, loc, type, query, key, value, extras,
                                       match->nanAsZero);
  buildScoreRegion(attention, *match);

  // The contraction may have written its axes in another order.
  View result = View::of(attention).permute(*layout);
  replaceWithReshape(b, last.getResult(0),
                     result.isDense() ? attention : result.buildCopy(b, loc));
}

namespace {
struct RaiseAttentionPass
    : ingot::impl::RaiseAttentionPassBase<RaiseAttentionPass> {
  void runOnOperation() override {
    getOperation()->walk(raiseAttention);
    eraseDeadOps(getOperation());
  }
};
} // namespace
