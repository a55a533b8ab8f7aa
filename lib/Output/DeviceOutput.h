//===- DeviceOutput.h - A GPU's part of the output --------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_DEVICEOUTPUT_H
#define INGOT_LIB_OUTPUT_DEVICEOUTPUT_H

#include "Model.h"
#include "ingot/Output/Output.h"

namespace mlir::ingot {

struct DeviceOutput {
  /// What the driver loads: PTX, or a code object.
  std::string image;
  /// The kernels' assembly or LLVM IR, if that is the kind of the output.
  std::string listing;
};

/// Compiles the kernels of `module`, and leaves only the host's code in it.
/// Reports `options` that a GPU does not take.
FailureOr<DeviceOutput> takeDeviceOutput(ModuleOp module, const Model &model,
                                         const OutputOptions &options);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_DEVICEOUTPUT_H
