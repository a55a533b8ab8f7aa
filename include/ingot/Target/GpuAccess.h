//===- GpuAccess.h - What one thread of a GPU moves at once -----*- C++ -*-===//

#ifndef INGOT_TARGET_GPUACCESS_H
#define INGOT_TARGET_GPUACCESS_H

#include "ingot/Runtime/Abi.h"

namespace mlir::ingot {

/// The widest load or store of a thread, on every vendor's GPUs. It needs that
/// alignment, which every buffer has.
constexpr int64_t kGpuAccessBytes = INGOT_GPU_TENSOR_ALIGNMENT;

} // namespace mlir::ingot

#endif // INGOT_TARGET_GPUACCESS_H
