//===- GpuRuntime.h - The runtime that a GPU's model carries ----*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_GPURUNTIME_H
#define INGOT_LIB_OUTPUT_GPURUNTIME_H

#include "Model.h"
#include "llvm/ADT/SmallString.h"

namespace mlir::ingot {

/// The functions that the runtime exports besides `run`, in the order of the
/// members of `ingot_gpu`.
constexpr StringLiteral kGpuFunctions[] = {
    "gpu_create", "gpu_destroy", "gpu_enqueue",      "gpu_wait",
    "gpu_run",    "gpu_replay",  "gpu_driver_error", "gpu_create_ex"};

/// Returns lib/Runtime/Gpu as an object file, for the model's vendor and with
/// the model's prefix.
SmallString<0> getGpuRuntime(const Model &model);

/// Returns whether the runtime takes the symbol `name` from the C library.
bool isGpuRuntimeImport(StringRef name);

/// Returns one message for each status that only a GPU has, in order.
SmallVector<std::string> getGpuStatusMessages(const Target &target);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_GPURUNTIME_H
