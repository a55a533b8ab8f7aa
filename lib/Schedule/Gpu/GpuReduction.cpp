//===- GpuReduction.cpp - GPU schedules for reductions --------------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuReduction(const Nest &nest, const Target &target) {
  if (std::optional<Schedule> rows = scheduleGpuReducedRows(nest))
    return *rows;
  return scheduleGpuWindow(nest, target);
}
