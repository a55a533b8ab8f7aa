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

static bool isRecomputable(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         !isa<CheckedIndexOp>(op) && !isa<ShapedType>(value.getType());
}

/// Copies `op`, whose operands have their copies.
void Recomputation::copy(Operation *op) {
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, copies.at(operand));
  Operation *clone = builder.clone(*op, operands);
  SmallVector<Value> folded;
  if (succeeded(builder.tryFold(clone, folded)) && !folded.empty()) {
    clone->erase();
    map(op->getResults(), folded);
  } else {
    map(op->getResults(), clone->getResults());
  }
}

Value Recomputation::get(Value value) {
  // A size can come from a chain of any length, so this does not recurse.
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    if (copies.contains(next)) {
      pending.pop_back();
      continue;
    }
    if (!isRecomputable(next)) {
      copies[next] = nullptr;
      continue;
    }
    Operation *op = next.getDefiningOp();
    auto missing = llvm::find_if(op->getOperands(), [&](Value operand) {
      return !copies.lookup(operand);
    });
    if (missing == op->operand_end())
      copy(op);
    else if (copies.contains(*missing))
      copies[next] = nullptr;
    else
      pending.push_back(*missing);
  }
  return copies.at(value);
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
