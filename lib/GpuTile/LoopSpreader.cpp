//===- LoopSpreader.cpp - Scalar loops, shared among threads --------------===//

#include "LoopSpreader.h"

#include "IndependentLoops.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::ingot;

LoopSpreader::LoopSpreader(BlockBuilder &b, Operation *scope,
                           ArrayRef<scf::ForOp> loops)
    : b(b), scope(scope), loops(loops) {
  for (scf::ForOp loop : loops) {
    Index length =
        Index(b, loop.getUpperBound()) - Index(b, loop.getLowerBound());
    counts.push_back(ceilDivide(maximum(length, 0), Index(b, loop.getStep())));
  }
}

void LoopSpreader::takeIteration(const Index &number) {
  SmallVector<Value> indices;
  for (auto [loop, turn] : llvm::zip_equal(loops, delinearize(number, counts)))
    indices.push_back(
        (turn * Index(b, loop.getStep()) + Index(b, loop.getLowerBound()))
            .build(b));
  scope->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  IRRewriter rewriter(b.getContext());
  for (auto [loop, index] : llvm::zip_equal(loops, indices)) {
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(), loop, index);
    rewriter.eraseOp(loop);
  }
}

double ingot::estimateIterations(ArrayRef<scf::ForOp> loops) {
  auto estimate = [](Value bound) {
    return static_cast<double>(Extent::of(bound).estimate());
  };
  double iterations = 1;
  for (scf::ForOp loop : loops)
    iterations *= std::max(
        (estimate(loop.getUpperBound()) - estimate(loop.getLowerBound())) /
            estimate(loop.getStep()),
        1.0);
  return iterations;
}

bool ingot::hasOtherIndependentLoops(Operation *scope,
                                     ArrayRef<scf::ForOp> taken) {
  WalkResult walk = scope->walk([&](scf::ForOp loop) {
    return WalkResult(
        success(llvm::is_contained(taken, loop) ||
                !llvm::is_contained(findIndependentLoops(loop), loop)));
  });
  return walk.wasInterrupted();
}

static bool mayEndThread(Operation *op) {
  return op->walk([](cf::AssertOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Returns whether nothing has touched memory since a barrier before `op`.
static bool followsBarrier(Operation *op) {
  Operation *earlier = op->getPrevNode();
  while (earlier && isMemoryEffectFree(earlier))
    earlier = earlier->getPrevNode();
  return isa_and_present<gpu::BarrierOp>(earlier);
}

/// Runs `op` between barriers, shared by `loops` or else in the first thread.
static void runBetweenBarriers(BlockBuilder &b, Operation *op,
                               ArrayRef<scf::ForOp> loops) {
  bool isAfterBarrier = followsBarrier(op);
  b.setInsertionPointAfter(op);
  if (!isAfterBarrier)
    b.addBarrier();
  LoopSpreader spreader(b, op, loops);
  if (spreader.getCount().getStatic() == 0)
    return op->erase();
  b.addLoop(b.getThread(), spreader.getCount(), b.getThreads(),
            [&](const Index &number) { spreader.takeIteration(number); });
  b.addBarrier();
}

void ingot::shareAmongThreads(BlockBuilder &b, Block &code) {
  for (Operation &op : llvm::make_early_inc_range(code)) {
    if (!writesBuffers(&op))
      continue;
    // Every thread needs the results, and none may leave the others waiting.
    bool takesAll = op.getNumResults() != 0 || mayEndThread(&op);
    SmallVector<scf::ForOp> loops;
    if (!takesAll)
      loops = findIndependentLoops(&op);
    if (takesAll ||
        (estimateIterations(loops) < static_cast<double>(b.getThreads()) &&
         hasOtherIndependentLoops(&op, loops))) {
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          shareAmongThreads(b, nested);
    } else {
      runBetweenBarriers(b, &op, loops);
    }
  }
}
