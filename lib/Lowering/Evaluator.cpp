//===- Evaluator.cpp - Elements that are known before a call --------------===//

#include "ingot/Lowering/Evaluator.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// An element that is further from the constants than this, or that takes more
/// steps, counts as data. The first bounds the stack, and the second the time.
static constexpr int64_t kMaxEvaluationDepth = 1000;
static constexpr int64_t kMaxEvaluationSteps = 20000;

static ArrayRef<int64_t> getTypedShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

Value Evaluator::getElement(Value tensor, int64_t position) {
  steps = 0;
  return findElement(tensor, position);
}

Value Evaluator::findElement(Value tensor, int64_t position) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.hasStaticShape() || !tensor.getDefiningOp() || position < 0 ||
      position >= type.getNumElements())
    return {};
  if (auto known = elements.find({tensor, position}); known != elements.end())
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Value element =
      depth > kMaxEvaluationDepth ? Value() : computeElement(tensor, position);
  return elements[{tensor, position}] = element;
}

Value Evaluator::findElementAt(Value tensor, ArrayRef<int64_t> indices) {
  ArrayRef<int64_t> shape = getTypedShape(tensor);
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    if (index < 0 || index >= size)
      return {};
  return findElement(tensor, linearize(indices, computeStrides(shape)));
}

static Value readWeight(ImplicitLocOpBuilder &b, WeightOp op,
                        int64_t position) {
  Type element = op.getType().getElementType();
  int64_t size = getElementBytes(element);
  FailureOr<ArrayRef<char>> data = getWeightData(op.getValue(), op.getLoc());
  if (failed(data))
    return {};
  auto one = DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get({}, element), data->slice(position * size, size));
  return arith::ConstantOp::create(b, one.getSplatValue<TypedAttr>());
}

Value Evaluator::computeElement(Value tensor, int64_t position) {
  Operation *op = tensor.getDefiningOp();
  SmallVector<int64_t> indices =
      delinearize(position, computeStrides(getTypedShape(tensor)));
  if (DenseElementsAttr dense; matchPattern(op, m_Constant(&dense)))
    return arith::ConstantOp::create(
        b, cast<TypedAttr>(dense.getValues<Attribute>()[position]));
  if (auto weight = dyn_cast<WeightOp>(op))
    return readWeight(b, weight, position);
  if (auto fill = dyn_cast<linalg::FillOp>(op))
    return fill.value();
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return computeGeneric(generic, indices);
  if (auto view = dyn_cast<ViewOp>(op); view && op->getNumOperands() == 1)
    return findElement(view.getSource(),
                       view.getStaticOffsets().front() +
                           linearize(indices, view.getStaticStrides()));
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    int64_t &index = indices[concat.getDim()];
    for (Value input : concat.getInputs()) {
      int64_t size = getTypedShape(input)[concat.getDim()];
      if (index < size)
        return findElementAt(input, indices);
      index -= size;
    }
  }
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    for (auto [index, low, size] : llvm::zip_equal(
             indices, pad.getStaticLow(), getTypedShape(pad.getSource())))
      if (index -= low; index < 0 || index >= size)
        return pad.getConstantPaddingValue();
    return findElementAt(pad.getSource(), indices);
  }
  return {};
}

Value Evaluator::computeGeneric(linalg::GenericOp op,
                                ArrayRef<int64_t> indices) {
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  if (!ShapedType::isStaticShape(ranges))
    return {};
  ArrayRef<int64_t> reduced = ArrayRef(ranges).drop_front(indices.size());
  Value result = findElementAt(op.getDpsInits().front(), indices);
  for (int64_t step : llvm::seq(llvm::product_of(reduced))) {
    Iteration iteration{op, llvm::to_vector(indices), DenseMap<Value, Value>()};
    iteration.loops.append(delinearize(step, computeStrides(reduced)));
    iteration.values[op.getRegionOutputArgs().front()] = result;
    result =
        findScalar(op.getBody()->getTerminator()->getOperand(0), iteration);
    if (!result)
      break;
  }
  return result;
}

Value Evaluator::findScalar(Value value, Iteration &iteration) {
  if (value.getParentBlock()->getParentOp() != iteration.generic)
    return value;
  if (++steps > kMaxEvaluationSteps)
    return {};
  if (auto known = iteration.values.find(value);
      known != iteration.values.end())
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Value found =
      depth > kMaxEvaluationDepth ? Value() : computeScalar(value, iteration);
  return iteration.values[value] = found;
}

Value Evaluator::computeScalar(Value value, Iteration &iteration) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto generic = cast<linalg::GenericOp>(iteration.generic);
    OpOperand *input = generic.getMatchingOpOperand(argument);
    return findElementAt(
        input->get(),
        generic.getMatchingIndexingMap(input).compose(iteration.loops));
  }
  Operation *op = value.getDefiningOp();
  if (auto loop = dyn_cast<linalg::IndexOp>(op))
    return arith::ConstantIndexOp::create(b, iteration.loops[loop.getDim()]);
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    SmallVector<int64_t> indices;
    for (Value index : extract.getIndices()) {
      Value found = findScalar(index, iteration);
      indices.push_back(found ? getConstantIntValue(found).value_or(-1) : -1);
    }
    return findElementAt(extract.getTensor(), indices);
  }

  IRMapping operands;
  for (Value operand : op->getOperands()) {
    Value found = findScalar(operand, iteration);
    if (!found)
      return {};
    // The side that is not selected may well be data.
    if (isa<arith::SelectOp>(op) && operand == op->getOperand(0))
      if (std::optional<int64_t> condition = getConstantIntValue(found))
        return findScalar(op->getOperand(*condition != 0 ? 1 : 2), iteration);
    operands.map(operand, found);
  }
  Operation *copy = b.clone(*op, operands);
  if (SmallVector<Value> folded;
      succeeded(b.tryFold(copy, folded)) && !folded.empty())
    return folded.front();
  if (std::optional<bool> truth = decide(copy))
    return arith::ConstantOp::create(b, b.getBoolAttr(*truth));
  return copy->getResult(0);
}

/// Narrower integers may wrap, which sizes do not.
static bool canHoldSize(Value integer) {
  Type type = integer.getType();
  return type.isIndex() || type.isInteger(64) || type.isInteger(32);
}

/// Returns the result of a comparison of sizes, if it is the same for all.
std::optional<bool> Evaluator::decide(Operation *comparison) {
  using enum arith::CmpIPredicate;
  auto op = dyn_cast<arith::CmpIOp>(comparison);
  if (!op || !canHoldSize(op.getLhs()))
    return std::nullopt;
  Extent lhs = getExtent(op.getLhs());
  Extent rhs = getExtent(op.getRhs());
  arith::CmpIPredicate predicate = op.getPredicate();
  if (predicate == sgt || predicate == sge)
    std::swap(lhs, rhs);
  if (predicate == eq || predicate == ne) {
    if (lhs == rhs || b.sizes.isAtMost(lhs, rhs, 1) ||
        b.sizes.isAtMost(rhs, lhs, 1))
      return (lhs == rhs) == (predicate == eq);
  } else if (llvm::is_contained({slt, sle, sgt, sge}, predicate)) {
    int64_t margin = predicate == slt || predicate == sgt ? 1 : 0;
    if (b.sizes.isAtMost(lhs, rhs, margin))
      return true;
    if (b.sizes.isAtMost(rhs, lhs, 1 - margin))
      return false;
  }
  return std::nullopt;
}

Extent Evaluator::getExtent(Value integer) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return limit(*constant);
  if (auto known = extents.find(integer); known != extents.end())
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Extent extent = computeExtent(integer);
  return extents[integer] = extent;
}

Extent Evaluator::computeExtent(Value integer) {
  if (integer.getType().isIndex())
    return Extent::of(integer);
  Operation *op = integer.getDefiningOp();
  if (op && depth <= kMaxEvaluationDepth && canHoldSize(integer) &&
      llvm::all_of(op->getOperands(), canHoldSize)) {
    if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op))
      return getExtent(op->getOperand(0));
    if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp,
            arith::MinSIOp, arith::MaxSIOp>(op)) {
      Extent lhs = getExtent(op->getOperand(0));
      Extent rhs = getExtent(op->getOperand(1));
      if (isa<arith::AddIOp, arith::SubIOp>(op))
        return b.sizes.add(lhs, isa<arith::AddIOp>(op) ? rhs : rhs * -1);
      if (isa<arith::MulIOp>(op))
        return lhs * rhs;
      if (isa<arith::MinSIOp, arith::MaxSIOp>(op))
        return isa<arith::MinSIOp>(op) ? b.sizes.min(lhs, rhs)
                                       : b.sizes.max(lhs, rhs);
      if (b.sizes.isAtMost(1, rhs))
        return b.sizes.divide(lhs, rhs);
    }
  }
  return Extent::of(
      b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer));
}
