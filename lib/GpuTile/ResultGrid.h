//===- ResultGrid.h - A nest's results, cut into numbered tiles -*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_RESULTGRID_H
#define INGOT_LIB_GPUTILE_RESULTGRID_H

#include "BlockBuilder.h"

namespace mlir::ingot {

/// Numbers the tiles of a nest's results in one sequence, so that threads or
/// blocks are all busy however short the loops are.
class ResultGrid {
public:
  /// A tile is `columns` iterations of `columnLoop`, by `rows` of `rowLoop` if
  /// that is not -1. Consecutive tiles lie along the columns.
  ResultGrid(BlockBuilder &b, const Nest &nest, int64_t columnLoop,
             int64_t columns, int64_t rowLoop = -1, int64_t rows = 1);

  Index getCount() const { return product(counts); }

  /// Returns the first iteration of the tile `number`. Past the last tile, it
  /// is past the end of a loop.
  Indices getOrigin(const Index &number) const;

private:
  int64_t numLoops;
  SmallVector<int64_t> loops;
  SmallVector<int64_t> steps;
  Indices counts;
};

/// Builds the blocks of an elementwise nest, and gives each thread `vectors`
/// runs. The threads of a block have neighbouring runs each time.
void forEachThreadsRuns(BlockBuilder &b, const Nest &nest, int64_t loop,
                        int64_t lanes, int64_t vectors,
                        function_ref<void(MutableArrayRef<Run>)> build);

/// Returns whether `loop` is one of the parallel loops of `nest`.
bool isParallelLoop(const Nest &nest, int64_t loop);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_RESULTGRID_H
