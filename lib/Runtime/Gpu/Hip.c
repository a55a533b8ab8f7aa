//===- Hip.c - Devices in AMD's HIP ---------------------------------------===//

#include "Driver.h"

#include <stdlib.h>
#include <string.h>

int openDevice(struct Driver *driver, int ordinal, const char *architecture) {
  // Loading the code object is what checks the architecture.
  driver->device.handle = ordinal;
  return INGOT_OK;
}

void closeDevice(struct Driver *driver) { free(driver->device.code); }

int enterDevice(struct Driver *driver, struct Device *previous) {
  int status = check(driver, driver->getCurrentDevice(&previous->handle));
  if (status || previous->handle == driver->device.handle)
    return status;
  return check(driver, driver->setCurrentDevice(driver->device.handle));
}

void leaveDevice(struct Driver *driver, struct Device *previous) {
  if (previous->handle != driver->device.handle)
    driver->setCurrentDevice(previous->handle);
}

/// HIP opens the file that an image is mapped from, and fails if that has been
/// replaced or never had a name. It reads the image for as long as it is
/// loaded.
int loadCode(struct Driver *driver, Module *module, const void *code,
             size_t bytes) {
  void *copy = driver->device.code = calloc(1, bytes);
  if (!copy)
    return INGOT_ERROR_OUT_OF_MEMORY;
  memcpy(copy, code, bytes);
  return check(driver, driver->loadModule(module, copy));
}

int copyOnDevice(struct Driver *driver, DeviceAddress target,
                 DeviceAddress source, size_t bytes, Stream stream) {
  return check(driver,
               driver->copy(target, source, bytes, kDeviceToDevice, stream));
}

/// AMD's hardware counts the threads of a grid, and in 32 bits.
int64_t getLargestGrid(int64_t threads) {
  return threads == 1 ? INT32_MAX : UINT32_MAX / threads;
}
