//===- InPlace.cpp - Updating what a loop carries -------------------------===//

#include "InPlace.h"

#include "ingot/Analysis/Extent.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

Value ingot::makeInPlace(FusedOp fused) {
  // Only an assembly leaves alone the elements that no piece covers.
  auto loop = dyn_cast<scf::ForOp>(fused->getParentOp());
  ScheduleAttr schedule = fused.getScheduleAttr();
  if (!loop || !schedule || schedule.getKind() != KernelKind::Assembly ||
      fused.getNumResults() != 1)
    return {};
  tensor::InsertSliceOp first;
  Value carried = fused.getBody()->getTerminator()->getOperand(0);
  while (auto insert = carried.getDefiningOp<tensor::InsertSliceOp>()) {
    first = insert;
    carried = insert.getDest();
  }
  auto isHarmless = [&](OpOperand &use) {
    return &use == &first.getDestMutable() ||
           isa<tensor::DimOp>(use.getOwner());
  };
  if (!first || !llvm::is_contained(loop.getRegionIterArgs(), carried) ||
      !llvm::all_of(carried.getUses(), isHarmless))
    return {};

  OpBuilder b(first);
  first.getDestMutable().set(buildEmpty(b, first.getLoc(), getShape(carried),
                                        getElementTypeOrSelf(carried)));
  return carried;
}
