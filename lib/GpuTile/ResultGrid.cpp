//===- ResultGrid.cpp - A nest's results, cut into numbered tiles ---------===//

#include "ResultGrid.h"

using namespace mlir;
using namespace mlir::ingot;

ResultGrid::ResultGrid(BlockBuilder &b, const Nest &nest, int64_t columnLoop,
                       int64_t columns, int64_t rowLoop, int64_t rows)
    : numLoops(nest.getNumLoops()) {
  for (int64_t loop : nest.getResultLoops())
    if (loop != columnLoop && nest.loops[loop].extent != 1)
      loops.push_back(loop);
  loops.push_back(columnLoop);
  for (auto [loop, size] : llvm::zip_equal(loops, b.getSizes(nest, loops))) {
    steps.push_back(loop == rowLoop ? rows : 1);
    if (loop == columnLoop)
      steps.back() = columns;
    counts.push_back(ceilDivide(size, steps.back()));
  }
}

Indices ResultGrid::getOrigin(const Index &number) const {
  Indices origin(numLoops);
  for (auto [loop, step, tile] :
       llvm::zip_equal(loops, steps, delinearize(number, counts)))
    origin[loop] = tile * step;
  return origin;
}

void ingot::forEachThreadsRuns(BlockBuilder &b, const Nest &nest, int64_t loop,
                               int64_t lanes, int64_t vectors,
                               function_ref<void(MutableArrayRef<Run>)> build) {
  ResultGrid grid(b, nest, loop, lanes);
  Index count = grid.getCount();
  int64_t threads = b.getThreads();
  vectors = std::min(vectors, llvm::divideCeilSigned(count.getHigh(), threads));
  b.forEachBlock(
      ceilDivide(count, threads * vectors), [&](ArrayRef<Index> block) {
        Index first = block.front() * (threads * vectors) + b.getThread();
        SmallVector<Run, 0> runs;
        for (int64_t vector : llvm::seq(vectors))
          runs.push_back(b.getRun(
              nest, grid.getOrigin(first + vector * threads), loop, lanes));
        build(runs);
      });
}

bool ingot::isParallelLoop(const Nest &nest, int64_t loop) {
  return llvm::is_contained(nest.getLoops(Role::Parallel), loop);
}
