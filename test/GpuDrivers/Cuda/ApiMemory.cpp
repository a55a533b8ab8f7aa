// The driver's calls that allocate, copy and fill memory.

#include "Device.h"

#include <cstring>

using cuda::Device;
using ptx::Memory;

static uint64_t allocateMemory(Device &device, size_t bytes,
                               Memory::Kind kind) {
  device.forbidCapture();
  if (!bytes)
    cuda::reject(CUDA_ERROR_INVALID_VALUE, "the size is 0");
  ptx::Span span = device.memory.allocate(bytes, kind);
  if (!span.data)
    throw cuda::Failure{CUDA_ERROR_OUT_OF_MEMORY};
  ++device.allocations;
  return span.address;
}

static void releaseMemory(Device &device, uint64_t address, Memory::Kind kind) {
  device.forbidCapture();
  device.synchronizeAll();
  if (address && !device.memory.release(address, kind))
    cuda::reject(CUDA_ERROR_INVALID_VALUE, "no such allocation");
}

/// Is called when the work runs, since a graph may outlive an allocation.
static uint8_t *locateRange(CUdeviceptr address, size_t bytes) {
  ptx::Span span = Device::get().memory.find(address);
  if (!span.contains(address, bytes))
    throw ptx::Fault(ptx::Fault::OutOfBounds, "out-of-bounds copy or fill of ",
                     bytes, " bytes ", ptx::describe(address, span));
  return span.at(address);
}

static void copyToDevice(Device &device, CUdeviceptr to, const void *from,
                         size_t bytes, CUstream stream) {
  if (!bytes)
    return;
  // The driver stages pageable memory before it returns.
  std::shared_ptr<uint8_t[]> staged;
  if (!device.stream(stream).capture &&
      !device.memory.find(reinterpret_cast<uint64_t>(from)).data) {
    staged.reset(new uint8_t[bytes]);
    std::memcpy(staged.get(), from, bytes);
  }
  device.enqueue(stream, [=] {
    std::memcpy(locateRange(to, bytes), staged ? staged.get() : from, bytes);
  });
}

static void copyToHost(Device &device, void *to, CUdeviceptr from, size_t bytes,
                       CUstream stream) {
  if (bytes)
    device.enqueue(stream,
                   [=] { std::memcpy(to, locateRange(from, bytes), bytes); });
}

DRIVER_CALL cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  return Device::call(Device::Context, [&](Device &device) {
    *address = allocateMemory(device, bytes, Memory::Device);
  });
}

DRIVER_CALL cuMemFree_v2(CUdeviceptr address) {
  return Device::call(Device::Context, [&](Device &device) {
    releaseMemory(device, address, Memory::Device);
  });
}

DRIVER_CALL cuMemAllocHost_v2(void **address, size_t bytes) {
  return Device::call(Device::Context, [&](Device &device) {
    *address =
        reinterpret_cast<void *>(allocateMemory(device, bytes, Memory::Pinned));
  });
}

DRIVER_CALL cuMemFreeHost(void *address) {
  return Device::call(Device::Context, [&](Device &device) {
    releaseMemory(device, reinterpret_cast<uint64_t>(address), Memory::Pinned);
  });
}

DRIVER_CALL cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes,
                                 CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    copyToDevice(device, to, from, bytes, stream);
  });
}

DRIVER_CALL cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  return Device::call(Device::Context, [&](Device &device) {
    device.forbidCapture();
    copyToDevice(device, to, from, bytes, nullptr);
    device.synchronize(nullptr);
  });
}

DRIVER_CALL cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes,
                                 CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    copyToHost(device, to, from, bytes, stream);
  });
}

DRIVER_CALL cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  return Device::call(Device::Context, [&](Device &device) {
    device.forbidCapture();
    copyToHost(device, to, from, bytes, nullptr);
    device.synchronize(nullptr);
  });
}

DRIVER_CALL cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                                 CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    if (to < from + bytes && from < to + bytes)
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "the two ranges overlap");
    if (bytes)
      device.enqueue(stream, [=] {
        std::memcpy(locateRange(to, bytes), locateRange(from, bytes), bytes);
      });
  });
}

DRIVER_CALL cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                            CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    if (bytes)
      device.enqueue(
          stream, [=] { std::memset(locateRange(to, bytes), value, bytes); });
  });
}
