//===- IngotOps.cpp - Operations of the ingot dialect ---------------------===//

#include "ingot/Dialect/IngotOps.h"

#include "ingot/Dialect/StridedSpan.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::ingot;

#define GET_OP_CLASSES
#include "ingot/Dialect/IngotOps.cpp.inc"

FloatType ingot::getAccumulatorType(Type storage) {
  auto type = cast<FloatType>(storage);
  return type.getWidth() > 32 ? type : Float32Type::get(type.getContext());
}

//===----------------------------------------------------------------------===//
// WeightOp and ViewOp
//===----------------------------------------------------------------------===//

LogicalResult WeightOp::inferReturnTypes(MLIRContext *, std::optional<Location>,
                                         Adaptor adaptor,
                                         SmallVectorImpl<Type> &types) {
  if (!adaptor.getValue())
    return failure();
  types.push_back(adaptor.getValue().getType());
  return success();
}

void ViewOp::build(OpBuilder &b, OperationState &state, Value source,
                   OpFoldResult offset, ArrayRef<OpFoldResult> sizes,
                   ArrayRef<OpFoldResult> strides) {
  auto [staticOffsets, dynamicOffsets] = decomposeMixedValues({offset});
  auto [staticSizes, dynamicSizes] = decomposeMixedValues(sizes);
  auto [staticStrides, dynamicStrides] = decomposeMixedValues(strides);
  build(b, state,
        RankedTensorType::get(staticSizes, getElementTypeOrSelf(source)),
        source, dynamicOffsets, dynamicSizes, dynamicStrides, staticOffsets,
        staticSizes, staticStrides);
}

OpFoldResult ViewOp::getMixedOffset() {
  return getMixedValues(getStaticOffsets(), getOffsets(), getContext()).front();
}

SmallVector<OpFoldResult> ViewOp::getMixedSizes() {
  return getMixedValues(getStaticSizes(), getSizes(), getContext());
}

SmallVector<OpFoldResult> ViewOp::getMixedStrides() {
  return getMixedValues(getStaticStrides(), getStrides(), getContext());
}

LogicalResult ViewOp::verify() {
  int64_t rank = getType().getRank();
  if (failed(verifyListOfOperandsOrIntegers(
          *this, "offset", 1, getStaticOffsets(), getOffsets())) ||
      failed(verifyListOfOperandsOrIntegers(*this, "size", rank,
                                            getStaticSizes(), getSizes())) ||
      failed(verifyListOfOperandsOrIntegers(*this, "stride", rank,
                                            getStaticStrides(), getStrides())))
    return failure();
  if (getType().getShape() != getStaticSizes())
    return emitOpError("expected a result with the listed sizes, found ")
           << getType();

  RankedTensorType source = getSource().getType();
  if (getNumOperands() > 1 || !source.hasStaticShape() ||
      getType().getNumElements() == 0)
    return success();
  auto [first, last] = StridedSpan::of(getStaticOffsets().front(),
                                       getStaticSizes(), getStaticStrides());
  SmallVector<int64_t> stored(source.getShape());
  if (auto panels = dyn_cast_if_present<PanelsAttr>(source.getEncoding());
      panels && !stored.empty())
    stored.back() = llvm::alignTo(stored.back(), panels.getWidth());
  int64_t count = ShapedType::getNumElements(stored);
  if (first < 0 || last >= count)
    return emitOpError("expected positions within the source's ")
           << count << " elements, found " << first << " to " << last;
  return success();
}

//===----------------------------------------------------------------------===//
// SoftmaxOp, NormOp, SummarizeOp and AttentionOp
//===----------------------------------------------------------------------===//

static size_t countTensors(Statistics statistics) {
  switch (statistics) {
  case Statistics::Exponentials:
    return 2;
  case Statistics::Squares:
    return 1;
  case Statistics::Moments:
    return 4;
  }
  llvm_unreachable("unknown statistics");
}

static RankedTensorType getSummaryType(RankedTensorType input, uint64_t axis,
                                       int64_t chunks) {
  SmallVector<int64_t> shape(input.getShape());
  shape[axis] = chunks;
  return input.clone(shape, getAccumulatorType(input.getElementType()));
}

/// Verifies the axis and the summary of a softmax, a norm or a summarize.
template <typename OpT>
static LogicalResult verifyRows(OpT op) {
  RankedTensorType input = op.getInput().getType();
  if (std::cmp_greater_equal(op.getAxis(), input.getRank()))
    return op.emitOpError("expected an axis below the rank ")
           << input.getRank() << ", found "
           << static_cast<int64_t>(op.getAxis());
  SmallVector<Type> found(op.getSummary().getTypes());
  if (found.empty() && !std::is_same_v<OpT, SummarizeOp>)
    return success();

  // Any number of chunks will do, except none.
  auto first = found.empty() ? input : cast<RankedTensorType>(found.front());
  int64_t chunks = 1;
  if (first.getRank() == input.getRank() && first.getDimSize(op.getAxis()) != 0)
    chunks = first.getDimSize(op.getAxis());
  SmallVector<Type> expected(countTensors(op.getStatistics()),
                             getSummaryType(input, op.getAxis(), chunks));
  if (found != expected)
    return op.emitOpError("expected a summary of types (")
           << expected << "), found (" << found << ")";
  return success();
}

LogicalResult SoftmaxOp::verify() { return verifyRows(*this); }

LogicalResult NormOp::verify() { return verifyRows(*this); }

void SummarizeOp::build(OpBuilder &b, OperationState &state, Value input,
                        uint64_t axis, Statistics statistics,
                        OpFoldResult chunks) {
  std::optional<int64_t> count = getConstantIntValue(chunks);
  SmallVector<Type> types(
      countTensors(statistics),
      getSummaryType(cast<RankedTensorType>(input.getType()), axis,
                     count.value_or(ShapedType::kDynamic)));
  build(b, state, types, input, axis, statistics,
        count ? Value() : cast<Value>(chunks));
}

LogicalResult SummarizeOp::verify() {
  if (failed(verifyRows(*this)))
    return failure();
  auto type = cast<RankedTensorType>(getType(0));
  if (type.isDynamicDim(getAxis()) != static_cast<bool>(getChunks()))
    return emitOpError("expected `chunks` exactly if their number is dynamic");
  return success();
}

LogicalResult AttentionOp::verifyRegions() {
  ArrayRef<int64_t> query = getQuery().getType().getShape();
  ArrayRef<int64_t> value = getValue().getType().getShape();
  if (query.size() < 2 || value.size() != query.size())
    return emitOpError(
               "expected a query and a value of one rank, at least 2, found ")
           << query.size() << " and " << value.size();

  auto verifyShape = [&](StringRef name, Value tensor, int64_t rows,
                         int64_t columns) -> LogicalResult {
    SmallVector<int64_t> shape(query.drop_back(2));
    shape.append({rows, columns});
    auto type = cast<RankedTensorType>(tensor.getType());
    if (succeeded(verifyCompatibleShape(type.getShape(), shape)))
      return success();
    return emitOpError("expected ")
           << name << " of type " << type.clone(shape) << ", found " << type;
  };
  int64_t queries = query[query.size() - 2];
  int64_t keys = value[value.size() - 2];
  if (failed(verifyShape("a key", getKey(), keys, query.back())) ||
      failed(verifyShape("a value", getValue(), keys, value.back())) ||
      failed(verifyShape("a result", getResult(), queries, value.back())))
    return failure();

  Type score = getAccumulatorType(getQuery().getType().getElementType());
  SmallVector<Type> arguments{score};
  for (Value extra : getExtras()) {
    if (failed(verifyShape("an extra", extra, queries, keys)))
      return failure();
    arguments.push_back(getElementTypeOrSelf(extra));
  }
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || !llvm::equal(getBody()->getArgumentTypes(), arguments) ||
      !llvm::equal(yield.getOperandTypes(), ArrayRef(score)))
    return emitOpError("expected a region that takes ")
           << arguments << " and yields " << score;
  return success();
}

//===----------------------------------------------------------------------===//
// FusedOp and DispatchOp
//===----------------------------------------------------------------------===//

LogicalResult FusedOp::verifyRegions() {
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || !llvm::equal(yield.getOperandTypes(), getResultTypes()))
    return emitOpError("expected a region that yields ") << getResultTypes();
  return success();
}

LogicalResult DispatchOp::verify() {
  auto tensors = llvm::filter_to_vector(getOutputs().getTypes(),
                                        llvm::IsaPred<TensorType>);
  if (!llvm::equal(tensors, getResultTypes()))
    return emitOpError("expected one result for each tensor destination (")
           << tensors << "), found (" << getResultTypes() << ")";
  return success();
}

LogicalResult DispatchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      *this, getKernelAttr());
  if (!kernel)
    return emitOpError("expected a function named ") << getKernelAttr();

  // A kernel returns its results until it is lowered, and takes destinations
  // after that. A kernel of tasks also takes `begin`, `end` and `worker`.
  SmallVector<Type> expected(kernel.getArgumentTypes());
  llvm::append_range(expected, kernel.getResultTypes());
  SmallVector<Type> found(getInputs().getTypes());
  llvm::append_range(found, getOutputs().getTypes());
  if (getTasks())
    found.append(3, getTasks().getType());
  if (!llvm::equal(expected, found, [](Type lhs, Type rhs) {
        return isa<ShapedType>(lhs) == isa<ShapedType>(rhs) &&
               getElementTypeOrSelf(lhs) == getElementTypeOrSelf(rhs);
      }))
    return emitOpError("expected operands that suit (")
           << expected << "), found (" << found << ")";
  return success();
}

void DispatchOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &input : getInputsMutable())
    if (isa<MemRefType>(input.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &input);
  for (OpOperand &output : getOutputsMutable())
    if (isa<MemRefType>(output.get().getType()))
      effects.emplace_back(MemoryEffects::Write::get(), &output);
}
