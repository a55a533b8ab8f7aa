//===- ChunkTiler.h - The two phases of a split row -------------*- C++ -*-===//
//
// A task of either phase takes one chunk of a row. In the first it summarizes
// the chunk. In the second it merges the summaries of the whole row, which are
// few, and makes the chunk's results. Each reads the input from memory once.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TILE_CHUNKTILER_H
#define INGOT_LIB_TILE_CHUNKTILER_H

#include "RowTiler.h"

namespace mlir::ingot {

class ChunkTiler : RowTiler {
public:
  /// Along the row's loop, `task` counts chunks, of which there are `chunks`.
  ChunkTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
             const Tile &task, const Extent &chunks);

  void build();

private:
  /// Each returns the statistics that `ingot.summarize` lists.
  SmallVector<Access> summarizeExponentials();
  SmallVector<Access> summarizeSquares();
  SmallVector<Access> summarizeMoments();
  void storeSummary(ArrayRef<Access> statistics);

  void applySoftmax(SoftmaxOp op);
  void applyNorm(NormOp op);

  /// Returns the head's reads, followed by `others`.
  SmallVector<Access> getReads(ArrayRef<Access> others = {}) const;

  /// Runs the head on the first of `elements`.
  Value buildInput(ValueRange elements);
  Value buildCount(const Extent &extent);

  /// Returns `count` new statistics: the sums over `range` of the terms that
  /// `getTerms` makes of `inputs`.
  SmallVector<Access> addSums(const Tile &range, ArrayRef<Access> inputs,
                              size_t count, KernelBuilder::ScalarBody getTerms);

  /// Builds the tail, on what `apply` makes of each input and `statistics`.
  void addResults(ArrayRef<Access> statistics,
                  function_ref<Value(Value, ValueRange)> apply);

  int64_t row;
  Extent chunk;
  /// The iterations that walk the summary of the row.
  Tile summary;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_CHUNKTILER_H
