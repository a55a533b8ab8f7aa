//===- Timeline.h - When each kernel ran ------------------------*- C++ -*-===//

#ifndef INGOT_PROFILE_TIMELINE_H
#define INGOT_PROFILE_TIMELINE_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <vector>

namespace mlir::ingot {

/// What a kernel has to do, at the least.
struct Work {
  /// The multiplications and additions of sums of products.
  double operations = 0;
  double weightBytes = 0;
  double otherBytes = 0;
};

/// One run of the kernel at a site. Times are in seconds.
struct Lap {
  int64_t site;
  Work work;
  double seconds = 0;
};

/// Repeats `call`, which runs a probed model on this thread, for `seconds` and
/// at least a few times. Returns the laps of one call, each with its median.
std::vector<Lap> recordTimeline(llvm::function_ref<void()> call,
                                double seconds);

} // namespace mlir::ingot

#endif // INGOT_PROFILE_TIMELINE_H
