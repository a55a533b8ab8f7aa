//===- ScheduleStreaming.cpp - Kernels with no reuse to plan --------------===//
//
// Elementwise, assembly and row kernels pass over their operands once or a few
// times. All that matters is contiguous vectors and tasks of a sensible size.
//
//===----------------------------------------------------------------------===//

#include "RegisterTile.h"
#include "Schedules.h"
#include "ingot/Schedule/Legality.h"

using namespace mlir;
using namespace mlir::ingot;

/// Enough elements to hide the divisions that find a task's place, and few
/// enough that a small tensor still makes several tasks.
static constexpr int64_t kTaskElements = 2048;

/// Vectors in flight. Four cover the latency of an add, and any more of a long
/// formula would only spill.
static constexpr int64_t kShortFormulaVectors = 4;
static constexpr int64_t kLongFormulaVectors = 2;
static constexpr int64_t kLongFormulaCycles = 16;

/// A transposing task is this many elements high, so that it uses the whole of
/// each cache line that it reads.
static constexpr int64_t kTransposeRows = 32;

/// The first and last of a task's rows do not overlap, so it should have many.
static constexpr int64_t kOverlappedRows = 16;

Schedule ingot::scheduleElementwise(const Nest &nest, const Target &target) {
  Schedule s{KernelKind::Elementwise, nest.getInnermostLoop()};
  s.lanes = chooseLanes(nest, s.vectorLoop, target);
  s.rowLoop = findTransposedLoop(nest.tail.getAccesses(), s.vectorLoop);
  if (s.rowLoop >= 0) {
    s.taskRows = kTransposeRows;
    s.taskColumns = kTaskElements / s.taskRows;
    return s;
  }
  s.vectors = nest.tail.estimateCycles() < kLongFormulaCycles
                  ? kShortFormulaVectors
                  : kLongFormulaVectors;
  s.taskColumns = kTaskElements;
  s.rowLoop = getNextParallelLoop(nest, s.vectorLoop);
  if (s.rowLoop >= 0)
    s.taskRows = llvm::divideCeil(
        kTaskElements,
        std::max<int64_t>(nest.loops[s.vectorLoop].extent.estimate(), 1));
  return s;
}

Schedule ingot::scheduleAssembly(const Assembly &assembly,
                                 const Target &target) {
  Schedule s{KernelKind::Assembly};
  for (const Nest &piece : assembly.pieces)
    s.lanes =
        std::max(s.lanes, chooseLanes(piece, piece.getInnermostLoop(), target));
  s.vectors = kLongFormulaVectors;
  s.taskColumns = kTaskElements;
  return s;
}

Schedule ingot::scheduleRows(const Nest &nest, int64_t row,
                             const Target &target) {
  // A softmax or a norm along an outer axis keeps one row in each lane.
  Schedule s{KernelKind::Row, nest.init ? row : nest.getInnermostLoop()};
  s.lanes = chooseLanes(nest, s.vectorLoop, target);
  s.vectors = s.vectorLoop == row ? kShortFormulaVectors : kLongFormulaVectors;
  if (s.vectorLoop != row) {
    if (target.scalable && s.lanes > 1)
      s.vectors =
          choosePanelWidth(nest.loops[s.vectorLoop].extent, s.lanes) / s.lanes;
    s.taskColumns = s.lanes * s.vectors;
  }
  s.rowLoop = getNextParallelLoop(nest, s.vectorLoop);
  if (s.rowLoop < 0)
    return s;
  int64_t length = std::max<int64_t>(nest.loops[row].extent.estimate(), 1);
  s.taskRows =
      std::max<int64_t>(kTaskElements / 4 / (length * s.taskColumns), 1);

  // Overlapping keeps three rows in L1, and needs a run of them in each task.
  // It doubles the code, and pays only where the core runs out of order.
  int64_t runs = std::min(
      nest.loops[s.rowLoop].extent.estimate(),
      product(nest.getExtents(nest.getLoops(Role::Parallel))).estimate() /
          kEnoughTasks);
  if (!target.isRISCV() && canOverlapRows(nest, s.vectorLoop) &&
      runs >= kOverlappedRows / 4 && length >= 2 * s.lanes * s.vectors &&
      3 * length * target.vectorBytes / s.lanes <= target.l1Bytes) {
    s.rows = 2;
    s.prefetch = target.hasSlowL3;
    s.taskRows =
        std::min<int64_t>(llvm::bit_floor<uint64_t>(runs), kOverlappedRows);
  }
  return s;
}
