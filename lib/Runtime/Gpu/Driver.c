//===- Driver.c - A GPU's driver, loaded at run time ----------------------===//

#include "Driver.h"

#include <dlfcn.h>

#define QUOTE(symbol) #symbol
#define COUNT(array) (sizeof(array) / sizeof *(array))

/// A driver starts threads of its own, so it must never be unloaded.
static void *openLibrary(int flags) {
  static const char *const names[] = {DRIVER_LIBRARIES};
  void *library = NULL;
  for (size_t i = 0; i < COUNT(names) && !library; ++i)
    library = dlopen(names[i], RTLD_NOW | RTLD_NODELETE | flags);
  return library;
}

static int findFunctions(struct Driver *driver) {
#define DESCRIBE_CALL(member, symbol, parameters)                              \
  {QUOTE(symbol), offsetof(struct Driver, member)},
  static const struct {
    const char *symbol;
    size_t offset;
  } calls[] = {DRIVER_CALLS(DESCRIBE_CALL)};

  // Pointers and streams belong to the version that the process already has.
  void *library = openLibrary(RTLD_NOLOAD);
  if (!library)
    library = openLibrary(0);
  if (!library)
    return INGOT_ERROR_NO_DRIVER;
  int status = INGOT_OK;
  for (size_t i = 0; i < COUNT(calls); ++i) {
    void *function = dlsym(library, calls[i].symbol);
    if (!function)
      status = INGOT_ERROR_DRIVER_TOO_OLD;
    __builtin_memcpy((char *)driver + calls[i].offset, (void *)&function,
                     sizeof function);
  }
  dlclose(library);
  return status;
}

int getStatus(struct Driver *driver, DriverResult result, int other) {
#define DESCRIBE_ERROR(theirs, value, status) {value, status},
  static const struct {
    DriverResult result;
    int status;
  } errors[] = {DRIVER_ERRORS(DESCRIBE_ERROR)};

  if (result == 0)
    return INGOT_OK;
  driver->error = result;
  for (size_t i = 0; i < COUNT(errors); ++i)
    if (errors[i].result == result)
      return errors[i].status;
  return other;
}

int openDriver(struct Driver *driver, int ordinal, const char *architecture) {
  int devices = 0;
  int status = findFunctions(driver);
  if (!status)
    status = check(driver, driver->initialize(0));
  if (!status)
    status = check(driver, driver->countDevices(&devices));
  if (!status && (ordinal < 0 || ordinal >= devices))
    status = INGOT_ERROR_NO_DEVICE;
  return status ? status : openDevice(driver, ordinal, architecture);
}
