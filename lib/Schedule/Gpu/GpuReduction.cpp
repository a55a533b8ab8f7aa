//===- GpuReduction.cpp - GPU schedules for reductions --------------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuReduction(const Nest &, const Target &) {
  return {};
}
