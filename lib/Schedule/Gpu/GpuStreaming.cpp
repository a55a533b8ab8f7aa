//===- GpuStreaming.cpp - GPU schedules that stream elements --------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuElementwise(const Nest &, const Target &) {
  return {};
}

Schedule ingot::scheduleGpuAssembly(const Assembly &, const Target &) {
  return {};
}

Schedule ingot::scheduleGpuBatch(BatchOp, const Target &) { return {}; }

Schedule ingot::scheduleGpuWindow(const Nest &, const Target &) { return {}; }
