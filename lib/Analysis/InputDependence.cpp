//===- InputDependence.cpp - What the inputs decide -----------------------===//

#include "ingot/Analysis/InputDependence.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

InputDependence::InputDependence(Operation *function) {
  values.insert_range(function->getRegion(0).getArguments());
  auto readsInput = [&](Operation *op) {
    bool reads = !isa<tensor::DimOp, tensor::EmptyOp>(op) &&
                 llvm::any_of(op->getOperands(),
                              [&](Value value) { return contains(value); });
    return reads ? WalkResult::interrupt() : WalkResult::advance();
  };
  // Whatever a region reads may reach all that it carries.
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == function || !op->walk(readsInput).wasInterrupted())
      return;
    values.insert_range(op->getResults());
    for (Region &region : op->getRegions())
      values.insert_range(region.getArguments());
  });
}

bool InputDependence::isComputedBy(Operation *op) const {
  return !isa<ViewOp>(op) && llvm::any_of(op->getResults(), [&](Value result) {
    return isa<TensorType>(result.getType()) && contains(result);
  });
}
