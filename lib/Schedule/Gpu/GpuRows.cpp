//===- GpuRows.cpp - GPU schedules for rows -------------------------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuRows(const Nest &, int64_t, const Target &) {
  return {};
}
