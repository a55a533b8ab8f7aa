//===- RowWalk.h - Which elements of which rows a thread takes --*- C++ -*-===//
//
// A team walks a row, or one chunk of it, in steps. In a step each member takes
// a few runs, and neighbouring threads always take neighbouring runs. Where a
// row is contiguous, those threads are one team and a run lies along the row.
// Where the rows lie side by side, they are different teams, and each lane of a
// run belongs to another row.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_GPUTILE_ROWWALK_H
#define INGOT_LIB_GPUTILE_ROWWALK_H

#include "Team.h"

namespace mlir::ingot {

struct RowLayout {
  /// The loop along which a run has its lanes.
  int64_t loop;
  int64_t lanes;
  /// The runs that a thread takes in one step.
  int64_t runs;
  /// The threads that share a row.
  int64_t team;
};

class RowWalk {
public:
  /// Return how many chunks and runs make a row, and how many blocks take all
  /// rows.
  static Index countChunks(BlockBuilder &b, const Nest &nest);
  static Index countRuns(BlockBuilder &b, const Nest &nest, RowLayout layout);
  static Index countBlocks(BlockBuilder &b, const Nest &nest, RowLayout layout);

  /// Starts the code of `block`. With `isShort`, one step takes a whole row.
  RowWalk(BlockBuilder &b, const Nest &nest, RowLayout layout, Index block,
          bool isShort);

  const Team &getTeam() const { return team; }

  /// Returns how many rows a thread works on, and which a lane belongs to.
  int64_t getWidth() const { return isAcross ? layout.lanes : 1; }
  int64_t getRow(int64_t lane) const { return isAcross ? lane : 0; }

  /// Returns a run with one lane for each of the thread's rows, at their start.
  const Run &getRows() const { return rows; }

  /// Returns the same for the team's first member alone.
  Run getRowsOfLeader() const;

  const Index &getChunk() const { return chunk; }
  bool isOneStep() const { return steps.getStatic() == 1; }
  SmallVector<Run, 0> getRuns(const Index &step) const;

  /// Takes every step, last first: the end of an earlier walk may be in cache.
  void forEachStepBackwards(function_ref<void(ArrayRef<Run>)> build) const;

  /// Takes every step, and carries a state from `empty` on. A long walk starts
  /// afresh at intervals and `merge`s the states, which bounds rounding errors.
  Scalars fold(ValueRange empty,
               function_ref<Scalars(ArrayRef<Run>, ValueRange)> advance,
               function_ref<Scalars(ValueRange, ValueRange)> merge) const;

private:
  /// Returns `run` at the position `linear` of `loops`, counted in runs.
  Run place(Run run, ArrayRef<int64_t> loops, const Index &linear) const;

  BlockBuilder &b;
  const Nest &nest;
  RowLayout layout;
  bool isAcross;
  Team team;
  Run rows;
  Index chunk;
  /// How many runs the team takes, and in how many steps.
  Index share;
  Index steps;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_ROWWALK_H
