//===- GpuLowerings.h - One GPU lowering for each kind ----------*- C++ -*-===//
//
// Each fails, and builds nothing, if the schedule does not suit the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_GPUTILE_GPULOWERINGS_H
#define INGOT_LIB_GPUTILE_GPULOWERINGS_H

#include "BlockBuilder.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Assembly.h"

namespace mlir::ingot {

LogicalResult tileGpuElementwise(BlockBuilder &b, const Nest &nest,
                                 ScheduleAttr schedule);

/// Tiles an elementwise nest whose schedule has a row loop.
LogicalResult tileGpuTranspose(BlockBuilder &b, const Nest &nest,
                               ScheduleAttr schedule);

LogicalResult tileGpuAssembly(BlockBuilder &b, const Assembly &assembly,
                              ScheduleAttr schedule);

LogicalResult tileGpuContraction(BlockBuilder &b, const Nest &nest,
                                 ScheduleAttr schedule);

/// Tiles a reduction in which each thread has results of its own.
LogicalResult tileGpuWindow(BlockBuilder &b, const Nest &nest,
                            ScheduleAttr schedule);

/// Tiles a softmax, a norm, or a reduction whose threads share their results.
LogicalResult tileGpuRows(BlockBuilder &b, const Nest &nest,
                          ScheduleAttr schedule);

LogicalResult tileGpuAttention(BlockBuilder &b, const Nest &nest,
                               ScheduleAttr schedule);

LogicalResult tileGpuBatch(BlockBuilder &b, BatchOp batch);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_GPULOWERINGS_H
