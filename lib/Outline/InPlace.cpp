//===- InPlace.cpp - Kernels that update a tensor -------------------------===//

#include "InPlace.h"

#include "ingot/Analysis/Extent.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

Value ingot::takeDestination(tensor::InsertSliceOp insert) {
  Value destination = insert.getDest();
  OpBuilder b(insert);
  insert.getDestMutable().set(buildEmpty(b, insert.getLoc(),
                                         getShape(destination),
                                         getElementTypeOrSelf(destination)));
  return destination;
}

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
  return takeDestination(first);
}

tensor::InsertSliceOp ingot::getColumnsWrite(OpResult result) {
  auto fused = cast<FusedOp>(result.getOwner());
  ScheduleAttr schedule = fused.getScheduleAttr();
  auto insert = fused.getBody()
                    ->getTerminator()
                    ->getOperand(result.getResultNumber())
                    .getDefiningOp<tensor::InsertSliceOp>();
  if (!insert || !schedule || schedule.getKind() == KernelKind::Generic ||
      schedule.getKind() == KernelKind::Assembly ||
      insert.getType().getRank() != 2)
    return {};
  return insert;
}
