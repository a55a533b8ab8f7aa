//===- DeadOps.cpp - Erase what nothing needs -----------------------------===//

#include "ingot/Normalize/DeadOps.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

void ingot::eraseDeadOps(Operation *scope) {
  scope->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != scope && isOpTriviallyDead(op))
      op->erase();
  });
}

void ingot::eraseInput(linalg::GenericOp op, int64_t index) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.erase(maps.begin() + index);
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  op.getInputsMutable().erase(index);
  op.getBody()->eraseArgument(index);
}
