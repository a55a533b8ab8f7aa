//===- Gpu.h - NVIDIA's and AMD's GPUs --------------------------*- C++ -*-===//

#ifndef INGOT_LIB_TARGET_GPU_H
#define INGOT_LIB_TARGET_GPU_H

#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// Returns the GPU that `choice` describes. Without a name, its architecture
/// tells the vendor.
llvm::Expected<Target> chooseGpu(const TargetChoice &choice);

} // namespace mlir::ingot

#endif // INGOT_LIB_TARGET_GPU_H
