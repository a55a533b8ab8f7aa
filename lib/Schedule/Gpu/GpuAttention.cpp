//===- GpuAttention.cpp - The GPU schedule for attention ------------------===//

#include "GpuSchedules.h"

using namespace mlir;
using namespace mlir::ingot;

Schedule ingot::scheduleGpuAttention(const Nest &, const Target &) {
  return {};
}
