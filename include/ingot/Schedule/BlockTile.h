//===- BlockTile.h - How a GPU block runs a contraction ---------*- C++ -*-===//

#ifndef INGOT_SCHEDULE_BLOCKTILE_H
#define INGOT_SCHEDULE_BLOCKTILE_H

#include "ingot/Nest/Contraction.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// An `mma.sync` adds a 16x16 matrix times a 16x8 one to sums that are spread
/// over 8x4 threads, each with pairs of neighbouring columns.
constexpr int64_t kMmaSide = 16;
constexpr int64_t kMmaRowThreads = 8;
constexpr int64_t kMmaColumnThreads = 4;
constexpr int64_t kMmaLanes = 2;

/// A float sum starts afresh after this many terms, as on a CPU.
constexpr int64_t kTermsInTileSum = 4096;

/// How one step of a factor is copied, and lies in shared memory: as `lines`
/// lines of `length` elements, which start `pitch` elements apart.
struct SharedLayout {
  bool linesAlongDepth;
  int64_t lines;
  int64_t length;
  int64_t pitch;
  /// A thread copies `pieces` pieces of `piece` elements.
  int64_t piece;
  int64_t pieces;

  int64_t getSize() const { return lines * pitch; }
};

/// The sizes of a contraction's schedule, and all that follows from them. The
/// cost model and the lowering both read this.
///
/// A block has `rows` by `columns` results, and adds `step` terms to each
/// between two barriers. A thread has `threadRows` by `threadColumns` sums. If
/// there are more threads than that takes, they form slices, each with a share
/// of every step.
struct BlockTile {
  int64_t rows;
  int64_t columns;
  int64_t step;
  int64_t threadRows;
  int64_t threadColumns;
  int64_t threads;
  bool usesMma;

  // `plan` sets the rest.
  int64_t slices = 0;
  /// The size of an element in shared memory, and of a sum.
  int64_t stagedBytes = 0;
  int64_t sumBytes = 0;
  SharedLayout left = {};
  SharedLayout right = {};
  /// Without `mma.sync`, how many neighbouring terms a slice takes at a time.
  int64_t sliceTerms = 0;
  /// How many steps are in shared memory at once, and how many in registers.
  int64_t buffers = 0;
  int64_t stepsAhead = 0;
  /// The registers that the loads of one step fill.
  int64_t stepRegisters = 0;
  /// Whether the sums are added to a second set every `kTermsInTileSum` terms.
  bool blocksSums = false;
  /// If the sums are exchanged through shared memory before the tail: how many
  /// copies there are of each, and the rows and pitch of one pass. Otherwise 0.
  int64_t copies = 0;
  int64_t passRows = 0;
  int64_t passPitch = 0;
  int64_t sharedBytes = 0;

  /// Fails unless the sizes fit each other, the contraction and the target.
  LogicalResult plan(const Nest &nest, const Contraction &contraction,
                     const Target &target);

  int64_t getRowThreads() const { return rows / threadRows; }
  int64_t getColumnThreads() const { return columns / threadColumns; }
  int64_t getSliceThreads() const {
    return getRowThreads() * getColumnThreads();
  }
  int64_t getThreadSums() const { return threadRows * threadColumns; }
};

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_BLOCKTILE_H
