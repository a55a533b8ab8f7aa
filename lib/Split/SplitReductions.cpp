//===- SplitReductions.cpp - Cut long rows into chunks --------------------===//

#include "Chunking.h"
#include "Splits.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "ingot/Split/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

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

static void splitGroup(FusedOp fused, const Nest &nest,
                       const Chunking &chunking) {
  OpBuilder b(fused);
  Location loc = fused.getLoc();
  auto buildSplit = [&] {
    return nest.init ? splitSums(b, loc, nest, chunking.getLoop(),
                                 chunking.getChunkIterations())
                     : splitRows(b, loc, nest, chunking.buildNumChunks(b, loc));
  };
  auto pays = dyn_cast<Value>(chunking.buildCondition(b, loc));
  if (!pays) {
    redirectUsers(b, fused, buildSplit().getResults());
    fused.erase();
    return;
  }

  auto choice = scf::IfOp::create(b, loc, fused.getResultTypes(), pays,
                                  /*withElseRegion=*/true);
  redirectUsers(b, fused, choice.getResults());
  b.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(b, loc,
                       reshapeLike(b, buildSplit().getResults(), fused));
  b.setInsertionPointToStart(choice.elseBlock());
  fused->moveBefore(scf::YieldOp::create(b, loc, fused.getResults()));
}

namespace {
struct SplitReductionsPass
    : ingot::impl::SplitReductionsPassBase<SplitReductionsPass> {
  using Base::Base;

  void runOnOperation() override {
    SplitReductionsPassOptions options{chunk, maxChunks, enoughRows,
                                       cacheBytes};
    if (std::min({options.chunk, options.maxChunks, options.enoughRows}) < 1) {
      emitError(getOperation().getLoc(),
                "expected a positive chunk, max-chunks and enough-rows");
      return signalPassFailure();
    }

    SmallVector<FusedOp> groups;
    getOperation().walk([&](FusedOp fused) {
      if (!fused.getSchedule())
        groups.push_back(fused);
    });
    bool changed = false;
    for (FusedOp fused : groups) {
      std::optional<Nest> nest = Nest::ofKernel(*fused.getBody());
      if (!nest || nest->chunks)
        continue;
      nest->coalesce();
      std::optional<Chunking> chunking = Chunking::of(*nest, options);
      if (!chunking || failed(hoistScalars(fused)))
        continue;
      splitGroup(fused, *nest, *chunking);
      changed = true;
    }
    IRRewriter rewriter(&getContext());
    if (changed)
      (void)runRegionDCE(rewriter, getOperation().getBody());
  }
};
} // namespace
