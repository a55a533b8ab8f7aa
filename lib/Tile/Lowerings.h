//===- Lowerings.h - One lowering for each kind of kernel -------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_LOWERINGS_H
#define INGOT_LIB_TILE_LOWERINGS_H

#include "KernelBuilder.h"
#include "ingot/Nest/Assembly.h"

namespace mlir::ingot {

void tileElementwise(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);
void tileAssembly(KernelBuilder &b, const Assembly &assembly,
                  ScheduleAttr schedule);

/// Tiles a contraction or a window: a reduction with a result in each lane.
void tileContraction(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

/// If the rows of a window's register tile can share their inputs in registers,
/// returns by how many taps the window moves from one row to the next.
std::optional<int64_t> findSlidingPace(const Nest &nest, ScheduleAttr schedule,
                                       const Target &target);
void tileSlidingWindow(KernelBuilder &b, const Nest &nest,
                       ScheduleAttr schedule, int64_t pace);

/// Returns whether `nest` is a convolution that `tileWinograd` can take with
/// `schedule`.
bool suitsWinograd(ScheduleAttr schedule, const Nest &nest,
                   const Target &target);
void tileWinograd(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

/// Tiles a contraction or a window with the lowering that suits it.
void tileReduction(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

/// Tiles a softmax, a norm, or a reduction across the lanes.
void tileRows(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

/// Tiles either phase of a softmax or a norm whose rows are split.
void tileChunks(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

void tileAttention(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule);

/// Returns the cuts that give each task the schedule's rows and columns, and
/// one iteration of every other parallel loop.
SmallVector<Cut> getTaskCuts(const Nest &nest, ScheduleAttr schedule);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_LOWERINGS_H
