// The driver's calls for devices, contexts and errors.

#include "Device.h"

#include <cstdio>

using cuda::Device;
using cuda::Failure;

static void checkDevice(CUdevice ordinal) {
  if (ordinal != 0)
    throw Failure{CUDA_ERROR_INVALID_DEVICE};
}

static void checkContext(Device &device, CUcontext context) {
  if (context != device.primaryContext() || !device.retains)
    cuda::reject(CUDA_ERROR_INVALID_CONTEXT, "no such context");
}

static CUresult describeResult(CUresult result, const char **name,
                               const char **text) {
  switch (result) {
#define RESULT(constant, number, description)                                  \
  case constant:                                                               \
    *name = #constant;                                                         \
    *text = description;                                                       \
    return CUDA_SUCCESS;
#include "Results.def"
  default:
    *name = *text = nullptr;
    return CUDA_ERROR_INVALID_VALUE;
  }
}

DRIVER_CALL cuGetErrorName(CUresult result, const char **name) {
  const char *text = nullptr;
  return describeResult(result, name, &text);
}

DRIVER_CALL cuGetErrorString(CUresult result, const char **text) {
  const char *name = nullptr;
  return describeResult(result, &name, text);
}

DRIVER_CALL cuInit(unsigned flags) {
  return Device::call(Device::Nothing, [&](Device &device) {
    if (flags)
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    if (!device.settings.devices)
      throw Failure{CUDA_ERROR_NO_DEVICE};
    device.isInitialized = true;
  });
}

DRIVER_CALL cuDeviceGetCount(int *count) {
  return Device::call(Device::Initialization, [&](Device &) { *count = 1; });
}

DRIVER_CALL cuDeviceGet(CUdevice *result, int ordinal) {
  return Device::call(Device::Initialization, [&](Device &) {
    checkDevice(ordinal);
    *result = ordinal;
  });
}

DRIVER_CALL cuDeviceGetName(char *name, int length, CUdevice ordinal) {
  return Device::call(Device::Initialization, [&](Device &) {
    checkDevice(ordinal);
    std::snprintf(name, length, "Ingot's PTX executor");
  });
}

DRIVER_CALL cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                                 CUdevice ordinal) {
  return Device::call(Device::Initialization, [&](Device &device) {
    checkDevice(ordinal);
    if (attribute == CU_DEVICE_ATTRIBUTE_WARP_SIZE)
      *value = device.settings.lanes;
    else if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
      *value = 132; // As an H100 has.
    else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
      *value = device.settings.architecture / 10;
    else if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
      *value = device.settings.architecture % 10;
    else
      cuda::reject(CUDA_ERROR_INVALID_VALUE,
                   ptx::concat("unknown attribute ", attribute));
  });
}

DRIVER_CALL cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice ordinal) {
  return Device::call(Device::Initialization, [&](Device &device) {
    checkDevice(ordinal);
    ++device.retains;
    *context = device.primaryContext();
  });
}

DRIVER_CALL cuDevicePrimaryCtxRelease_v2(CUdevice ordinal) {
  return Device::call(Device::Initialization, [&](Device &device) {
    checkDevice(ordinal);
    checkContext(device, device.primaryContext());
    if (--device.retains == 0)
      device.closeContext();
  });
}

DRIVER_CALL cuCtxPushCurrent_v2(CUcontext context) {
  return Device::call(Device::Initialization, [&](Device &device) {
    checkContext(device, context);
    ++Device::contextDepth();
  });
}

DRIVER_CALL cuCtxPopCurrent_v2(CUcontext *context) {
  return Device::call(Device::Initialization, [&](Device &device) {
    if (!Device::contextDepth())
      cuda::reject(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    --Device::contextDepth();
    if (context)
      *context = device.primaryContext();
  });
}

DRIVER_CALL cuCtxSetCurrent(CUcontext context) {
  return Device::call(Device::Initialization, [&](Device &device) {
    if (context)
      checkContext(device, context);
    // Replaces the top of the stack, or with null, pops it.
    unsigned &depth = Device::contextDepth();
    depth = (depth ? depth - 1 : 0) + (context != nullptr);
  });
}

DRIVER_CALL cuCtxGetCurrent(CUcontext *context) {
  return Device::call(Device::Initialization, [&](Device &device) {
    *context = Device::contextDepth() ? device.primaryContext() : nullptr;
  });
}

DRIVER_CALL cuCtxSynchronize() {
  return Device::call(Device::Context, [&](Device &device) {
    device.forbidCapture();
    device.synchronize(nullptr);
    device.synchronizeAll();
  });
}
