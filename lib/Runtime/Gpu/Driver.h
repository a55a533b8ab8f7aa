//===- Driver.h - A GPU's driver, loaded at run time --------------*- C -*-===//
//
// The runtime is built once for each vendor. Their drivers differ in names and
// in how a thread chooses its device, and in little else.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_RUNTIME_GPU_DRIVER_H
#define INGOT_LIB_RUNTIME_GPU_DRIVER_H

#include "ingot/Runtime/Abi.h"

#ifdef INGOT_GPU_HIP
#include "Hip.h"
#else
#include "Cuda.h"
#endif

/// What each function of the driver returns. 0 is success.
typedef unsigned DriverResult;

/// Each function: its member of `Driver`, its symbol and its parameters.
#define DRIVER_CALLS(X)                                                        \
  X(initialize, BY_VENDOR(cuInit, hipInit), (unsigned))                        \
  X(countDevices, BY_VENDOR(cuDeviceGetCount, hipGetDeviceCount), (int *))     \
  X(loadModule, BY_VENDOR(cuModuleLoadData, hipModuleLoadData),                \
    (Module *, const void *))                                                  \
  X(unloadModule, BY_VENDOR(cuModuleUnload, hipModuleUnload), (Module))        \
  X(findKernel, BY_VENDOR(cuModuleGetFunction, hipModuleGetFunction),          \
    (Kernel *, Module, const char *))                                          \
  X(allocate, BY_VENDOR(cuMemAlloc_v2, hipMalloc), (DeviceAddress *, size_t))  \
  X(release, BY_VENDOR(cuMemFree_v2, hipFree), (DeviceAddress))                \
  X(upload, BY_VENDOR(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync),               \
    (DeviceAddress, HostSource, size_t, Stream))                               \
  X(download, BY_VENDOR(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync),             \
    (void *, DeviceAddress, size_t, Stream))                                   \
  X(launch, BY_VENDOR(cuLaunchKernel, hipModuleLaunchKernel),                  \
    (Kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,       \
     unsigned, Stream, void **, void **))                                      \
  X(createStream, BY_VENDOR(cuStreamCreate, hipStreamCreateWithFlags),         \
    (Stream *, unsigned))                                                      \
  X(destroyStream, BY_VENDOR(cuStreamDestroy_v2, hipStreamDestroy), (Stream))  \
  X(synchronize, BY_VENDOR(cuStreamSynchronize, hipStreamSynchronize),         \
    (Stream))                                                                  \
  X(beginCapture, BY_VENDOR(cuStreamBeginCapture_v2, hipStreamBeginCapture),   \
    (Stream, unsigned))                                                        \
  X(endCapture, BY_VENDOR(cuStreamEndCapture, hipStreamEndCapture),            \
    (Stream, Graph *))                                                         \
  X(destroyGraph, BY_VENDOR(cuGraphDestroy, hipGraphDestroy), (Graph))         \
  X(createReplay,                                                              \
    BY_VENDOR(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags),      \
    (Replay *, Graph, unsigned long long))                                     \
  X(startReplay, BY_VENDOR(cuGraphLaunch, hipGraphLaunch), (Replay, Stream))   \
  X(destroyReplay, BY_VENDOR(cuGraphExecDestroy, hipGraphExecDestroy),         \
    (Replay))                                                                  \
  VENDOR_CALLS(X)

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations.
#define DECLARE_CONSTANT(name, theirs, value) name = value,
#define DECLARE_CALL(member, symbol, parameters)                               \
  DriverResult(*member) parameters;
// NOLINTEND(bugprone-macro-parentheses)

enum { DRIVER_CONSTANTS(DECLARE_CONSTANT) };

struct Driver {
  DRIVER_CALLS(DECLARE_CALL)
  struct Device device;
  /// The latest result that was no success. Any thread may set it.
  _Atomic DriverResult error;
};

// Each `int` that these return is an `ingot_status`.

/// Loads the driver and opens its device number `ordinal`, which must run code
/// for `architecture`. A failure leaves nothing to close.
int openDriver(struct Driver *driver, int ordinal, const char *architecture);

/// Returns the status for `result`. A failure with none of its own is `other`.
int getStatus(struct Driver *driver, DriverResult result, int other);

/// As `getStatus`, for a call that starts no work on the device.
static inline int check(struct Driver *driver, DriverResult result) {
  return getStatus(driver, result, INGOT_ERROR_DRIVER);
}

// Each vendor defines the rest.

int openDevice(struct Driver *driver, int ordinal, const char *architecture);
void closeDevice(struct Driver *driver);

/// Makes the device current in this thread. If that succeeds, `leaveDevice`
/// restores the `previous` one.
int enterDevice(struct Driver *driver, struct Device *previous);
void leaveDevice(struct Driver *driver, struct Device *previous);

/// Loads the model's one `module`, from so many `bytes` of `code`.
int loadCode(struct Driver *driver, Module *module, const void *code,
             size_t bytes);

/// Starts a copy within the device's memory, which a graph may capture.
int copyOnDevice(struct Driver *driver, DeviceAddress target,
                 DeviceAddress source, size_t bytes, Stream stream);

/// Returns the most blocks of so many `threads` that one launch can have.
int64_t getLargestGrid(int64_t threads);

#endif // INGOT_LIB_RUNTIME_GPU_DRIVER_H
