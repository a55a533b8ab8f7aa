//===- GpuLimits.h - What GPU schedules and lowerings agree on --*- C++ -*-===//

#ifndef INGOT_SCHEDULE_GPULIMITS_H
#define INGOT_SCHEDULE_GPULIMITS_H

#include "ingot/Nest/Assembly.h"

namespace mlir::ingot {

/// Returns how many iterations of `loop` a thread should take together: as many
/// as one access moves, unless some access could not use that.
int64_t chooseGpuLanes(const Nest &nest, int64_t loop);

/// Returns whether each piece of `assembly` can tell which of its elements a
/// later one overwrites, so that they can all run at once.
bool canAssembleAtOnce(const Assembly &assembly);

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_GPULIMITS_H
