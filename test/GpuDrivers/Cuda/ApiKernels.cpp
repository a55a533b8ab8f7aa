// The driver's calls that load modules and launch their kernels.

#include "Device.h"

#include <cstring>

using cuda::Device;

DRIVER_CALL cuModuleLoadData(CUmodule *handle, const void *image) {
  return Device::call(Device::Context, [&](Device &device) {
    device.forbidCapture();
    try {
      auto module =
          std::make_shared<ptx::Module>(static_cast<const char *>(image),
                                        device.memory, device.settings.lanes);
      if (module->architecture > device.settings.architecture)
        throw cuda::Failure{CUDA_ERROR_INVALID_PTX};
      *handle = device.modules.add(module);
    } catch (const ptx::Fault &fault) {
      cuda::reject(CUDA_ERROR_INVALID_PTX, fault.what());
    }
  });
}

DRIVER_CALL cuModuleUnload(CUmodule handle) {
  return Device::call(Device::Context, [&](Device &device) {
    device.forbidCapture();
    device.synchronizeAll();
    device.modules.remove(handle);
  });
}

DRIVER_CALL cuModuleGetFunction(CUfunction *function, CUmodule handle,
                                const char *name) {
  return Device::call(Device::Context, [&](Device &device) {
    const std::shared_ptr<ptx::Module> &module = device.modules.at(handle);
    auto found = module->kernels.find(name);
    if (found == module->kernels.end())
      throw cuda::Failure{CUDA_ERROR_NOT_FOUND};
    *function = reinterpret_cast<CUfunction>(&found->second);
    device.functions[*function] =
        std::shared_ptr<const ptx::Kernel>(module, &found->second);
  });
}

static void checkShape(const ptx::Launch &launch) {
  const ptx::Kernel &kernel = *launch.kernel;
  auto [x, y, z] = launch.grid;
  if (!x || !y || !z || x > INT32_MAX || y > UINT16_MAX || z > UINT16_MAX)
    cuda::reject(CUDA_ERROR_INVALID_VALUE,
                 ptx::concat("no grid is ", x, "x", y, "x", z));
  uint64_t threads = ptx::volume(launch.block);
  if (!threads || threads > std::min(kernel.maxThreads, 1024U) ||
      (kernel.requiredBlock[0] && kernel.requiredBlock != launch.block))
    cuda::reject(
        CUDA_ERROR_INVALID_VALUE,
        ptx::concat(kernel.name, " cannot have ", threads, " threads"));
}

/// Finds each parameter in the buffer that `extra` describes.
static std::vector<void *> unpackParameters(const ptx::Kernel &kernel,
                                            void **extra) {
  uint8_t *buffer = nullptr;
  size_t bytes = 0;
  for (; extra && *extra; extra += 2) {
    auto key = reinterpret_cast<uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
      buffer = static_cast<uint8_t *>(extra[1]);
    else if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
      bytes = *static_cast<size_t *>(extra[1]);
    else
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "unknown key in `extra`");
  }
  std::vector<void *> pointers;
  size_t offset = 0;
  for (const ptx::Layout::Region &region : kernel.parameters.regions) {
    uint64_t alignment = region.address & -region.address;
    offset += -offset % alignment;
    pointers.push_back(buffer + offset);
    offset += region.bytes;
  }
  if (offset != bytes)
    cuda::reject(CUDA_ERROR_INVALID_VALUE,
                 ptx::concat(kernel.name, " takes ", offset,
                             " bytes of parameters, not ", bytes));
  return pointers;
}

DRIVER_CALL cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY,
                           unsigned gridZ, unsigned blockX, unsigned blockY,
                           unsigned blockZ, unsigned sharedBytes,
                           CUstream stream, void **parameters, void **extra) {
  return Device::call(Device::Context, [&](Device &device) {
    std::weak_ptr<const ptx::Kernel> kernel = device.functions[function];
    if (kernel.expired())
      cuda::reject(CUDA_ERROR_INVALID_HANDLE, "no such function");
    if (parameters && extra)
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "parameters are given twice");
    if (sharedBytes)
      cuda::reject(CUDA_ERROR_INVALID_VALUE,
                   "the executor has no dynamic shared memory");
    ptx::Launch launch{.kernel = kernel.lock().get(),
                       .grid = {gridX, gridY, gridZ},
                       .block = {blockX, blockY, blockZ},
                       .isReversed = device.settings.isReversed};
    checkShape(launch);

    std::vector<void *> unpacked;
    if (!parameters)
      unpacked = unpackParameters(*launch.kernel, extra);
    void **next = parameters ? parameters : unpacked.data();
    launch.parameters.resize(launch.kernel->parameters.bytes);
    for (const ptx::Layout::Region &region : launch.kernel->parameters.regions)
      std::memcpy(&launch.parameters[region.offset], *next++, region.bytes);

    device.enqueue(stream, [kernel, launch] {
      if (kernel.expired())
        throw ptx::Fault(ptx::Fault::Trap, "a graph outlived its module");
      Device::get().launch(launch);
    });
  });
}
