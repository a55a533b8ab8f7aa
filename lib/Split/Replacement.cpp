//===- Replacement.cpp - Put new groups in place of one -------------------===//

#include "Replacement.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::ingot;

void ingot::visitGroups(Operation *scope,
                        function_ref<bool(FusedOp, const Nest &)> visit) {
  SmallVector<FusedOp> groups;
  scope->walk([&](FusedOp fused) { groups.push_back(fused); });
  bool changed = false;
  for (FusedOp fused : groups) {
    std::optional<Nest> nest = Nest::ofKernel(*fused.getBody());
    if (!nest || nest->chunks || fused.getSchedule())
      continue;
    nest->coalesce();
    changed |= visit(fused, *nest);
  }
  IRRewriter rewriter(scope->getContext());
  if (changed)
    (void)runRegionDCE(rewriter, scope->getRegions());
}

/// Moves the sizes, constants and weights of `fused` before it, where new
/// groups can use them too. Fails if one depends on a tensor inside.
static LogicalResult hoistScalars(FusedOp fused) {
  for (Operation &op :
       llvm::make_early_inc_range(fused.getBody()->without_terminator())) {
    if (!isa<WeightOp>(op) &&
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      continue;
    if (!isMemoryEffectFree(&op) ||
        !areValuesDefinedAbove(op.getOperands(), fused.getRegion()))
      return failure();
    op.moveBefore(fused);
  }
  return success();
}

/// Returns `tensors` in the shapes and types of the results of `fused`.
static SmallVector<Value> reshapeLike(OpBuilder &b, ValueRange tensors,
                                      FusedOp fused) {
  SmallVector<Value> results;
  for (auto [tensor, old] : llvm::zip_equal(tensors, fused.getResults())) {
    Shape shape = getShape(old);
    results.push_back(View{tensor, {}, shape, getDenseStrides(shape)}.buildAs(
        b, fused.getLoc(), cast<RankedTensorType>(old.getType())));
  }
  return results;
}

/// Views take the new `tensors` as they are. Other users need the old shapes.
static void redirectUsers(OpBuilder &b, FusedOp fused, ValueRange tensors) {
  fused.getResults().replaceUsesWithIf(
      tensors, [](OpOperand &use) { return isa<ViewOp>(use.getOwner()); });
  fused->replaceAllUsesWith(reshapeLike(b, tensors, fused));
}

bool ingot::replaceGroup(FusedOp fused,
                         function_ref<OpFoldResult(OpBuilder &)> buildCondition,
                         function_ref<FusedOp(OpBuilder &)> buildSplit) {
  if (failed(hoistScalars(fused)))
    return false;
  OpBuilder b(fused);
  auto condition = dyn_cast<Value>(buildCondition(b));
  if (!condition) {
    redirectUsers(b, fused, buildSplit(b).getResults());
    fused.erase();
    return true;
  }

  Location loc = fused.getLoc();
  auto choice = scf::IfOp::create(b, loc, fused.getResultTypes(), condition,
                                  /*withElseRegion=*/true);
  redirectUsers(b, fused, choice.getResults());
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, loc,
                       reshapeLike(b, buildSplit(b).getResults(), fused));
  b.setInsertionPointToStart(choice.elseBlock());
  fused->moveBefore(scf::YieldOp::create(b, loc, fused.getResults()));
  return true;
}
