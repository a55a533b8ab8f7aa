//===- GpuReduction.cpp - GPU schedules for reductions --------------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuReduction(const Nest &nest, const Target &target) {
  return scheduleGpuWindow(nest, target);
}
