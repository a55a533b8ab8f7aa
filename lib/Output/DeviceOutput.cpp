//===- DeviceOutput.cpp - A GPU's part of the output ----------------------===//

#include "DeviceOutput.h"

#include "Link.h"
#include "ingot/GpuCode/DeviceCode.h"

using namespace mlir;
using namespace mlir::ingot;

FailureOr<DeviceOutput> ingot::takeDeviceOutput(ModuleOp module,
                                                const Model &model,
                                                const OutputOptions &options) {
  const Target &target = model.target;
  if (options.sanitizer || !options.cpu.empty())
    return emitError(model.loc, options.sanitizer ? "--sanitize" : "--cpu")
           << " is for CPUs, but the target is " << target.name;

  bool isPtx = target.name == "cuda";
  FailureOr<std::string> image =
      compileDeviceCode(module, target, DeviceForm::Image);
  if (succeeded(image) && !isPtx)
    image = linkCodeObject(*image, model.loc);
  if (failed(image))
    return failure();

  FailureOr<std::string> listing = std::string();
  if (options.kind == OutputKind::LLVM)
    listing = compileDeviceCode(module, target, DeviceForm::LLVM);
  else if (options.kind == OutputKind::Assembly)
    listing =
        isPtx ? image : compileDeviceCode(module, target, DeviceForm::Assembly);
  if (failed(listing))
    return failure();
  eraseDeviceCode(module);
  return DeviceOutput{std::move(*image), std::move(*listing)};
}
