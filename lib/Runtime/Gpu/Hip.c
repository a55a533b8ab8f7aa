//===- Hip.c - Devices in AMD's HIP ---------------------------------------===//

#include "Driver.h"

int openDevice(struct Driver *driver, int ordinal, const char *architecture) {
  // Loading the code object is what checks the architecture.
  driver->device.handle = ordinal;
  return INGOT_OK;
}

void closeDevice(struct Driver *driver) {}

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

/// AMD's hardware counts the threads of a grid, and in 32 bits.
int64_t getLargestGrid(int64_t threads) {
  return threads == 1 ? INT32_MAX : UINT32_MAX / threads;
}
