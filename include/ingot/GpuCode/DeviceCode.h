//===- DeviceCode.h - From a gpu.module to bytes ----------------*- C++ -*-===//

#ifndef INGOT_GPUCODE_DEVICECODE_H
#define INGOT_GPUCODE_DEVICECODE_H

#include "ingot/Target/Target.h"

namespace mlir::ingot {

enum class DeviceForm : uint8_t {
  /// PTX for NVIDIA. For AMD, an object that becomes a code object when it is
  /// linked as a shared library.
  Image,
  Assembly,
  LLVM,
};

/// Compiles the kernels of `module`, which has been through the whole pipeline.
FailureOr<std::string> compileDeviceCode(ModuleOp module, const Target &target,
                                         DeviceForm form);

/// Leaves only the host's code in `module`.
void eraseDeviceCode(ModuleOp module);

} // namespace mlir::ingot

#endif // INGOT_GPUCODE_DEVICECODE_H
