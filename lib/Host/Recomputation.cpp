//===- Recomputation.cpp - Computing a scalar somewhere else --------------===//

#include "Recomputation.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ingot;

void Recomputation::map(ValueRange from, ValueRange to) {
  for (auto [original, copy] : llvm::zip(from, to))
    if (!isa<ShapedType>(original.getType()))
      copies[original] = copy;
}

Value Recomputation::get(Value value) {
  if (auto known = copies.find(value); known != copies.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
      isa<CheckedIndexOp>(op) || isa<ShapedType>(value.getType()))
    return {};

  IRMapping operands;
  for (Value operand : op->getOperands()) {
    Value copy = get(operand);
    if (!copy)
      return copies[value] = Value();
    operands.map(operand, copy);
  }
  Operation *copy = builder.clone(*op, operands);
  SmallVector<Value> folded;
  if (succeeded(builder.tryFold(copy, folded)) && !folded.empty()) {
    copy->erase();
    map(op->getResults(), folded);
  } else {
    map(op->getResults(), copy->getResults());
  }
  return copies.lookup(value);
}

FailureOr<Shape> Recomputation::getSizes(Location loc,
                                         ArrayRef<OpFoldResult> sizes) {
  Shape shape;
  for (OpFoldResult size : sizes) {
    if (auto value = dyn_cast<Value>(size))
      size = get(value);
    if (!size)
      return emitError(loc, "a size that depends on data is not supported");
    shape.push_back(Extent::of(size));
  }
  return shape;
}

FailureOr<Extent> Recomputation::getBytes(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  Type element = type.getElementType();
  if (!type.getLayout().isIdentity() ||
      !isa<IntegerType, IndexType, FloatType, ComplexType>(element))
    return alloc.emitOpError("expected scalars in row-major order, found ")
           << type;
  // The short last tile of a loop fits where a whole one does.
  SmallVector<OpFoldResult> sizes = alloc.getMixedSizes();
  for (OpFoldResult &size : sizes)
    if (auto value = dyn_cast<Value>(size); value && !get(value))
      if (auto min = value.getDefiningOp<arith::MinSIOp>())
        size = get(min.getRhs()) ? min.getRhs() : min.getLhs();
  FailureOr<Shape> shape = getSizes(alloc.getLoc(), sizes);
  if (failed(shape))
    return failure();
  return product(*shape) * getElementBytes(element);
}
