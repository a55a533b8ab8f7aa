//===- Cuda.c - Devices in NVIDIA's driver --------------------------------===//
//
// A model works in the device's primary context, as the CUDA runtime and every
// framework on top of it do. So their pointers and streams are valid for it.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

/// Returns 80 for "sm_80".
static int getCapability(const char *architecture) {
  int number = 0;
  for (const char *digit = architecture; *digit; ++digit)
    if (*digit >= '0' && *digit <= '9')
      number = 10 * number + (*digit - '0');
  return number;
}

int openDevice(struct Driver *driver, int ordinal, const char *architecture) {
  struct Device *device = &driver->device;
  int major = 0;
  int minor = 0;
  int status = check(driver, driver->getDevice(&device->handle, ordinal));
  if (!status)
    status = check(
        driver, driver->getAttribute(&major, kMajorCapability, device->handle));
  if (!status)
    status = check(
        driver, driver->getAttribute(&minor, kMinorCapability, device->handle));
  if (status)
    return status;
  // The driver would only say that the PTX is invalid.
  if (10 * major + minor < getCapability(architecture))
    return INGOT_ERROR_DEVICE_UNSUPPORTED;
  return check(driver, driver->retainContext(&device->context, device->handle));
}

void closeDevice(struct Driver *driver) {
  driver->releaseContext(driver->device.handle);
}

int enterDevice(struct Driver *driver, struct Device *previous) {
  return check(driver, driver->pushContext(driver->device.context));
}

void leaveDevice(struct Driver *driver, struct Device *previous) {
  PrimaryContext left;
  driver->popContext(&left);
}

int loadCode(struct Driver *driver, Module *module, const void *code,
             size_t bytes) {
  return check(driver, driver->loadModule(module, code));
}

int copyOnDevice(struct Driver *driver, DeviceAddress target,
                 DeviceAddress source, size_t bytes, Stream stream) {
  return check(driver, driver->copy(target, source, bytes, stream));
}

int64_t getLargestGrid(int64_t threads) { return INT32_MAX; }
