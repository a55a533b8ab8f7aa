//===- Hip.h - What the runtime uses of AMD's HIP -----------------*- C -*-===//
//
// Ingot builds without ROCm, so this restates a part of hip_runtime_api.h.
// Where that header is installed, a test checks each type, name and number.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_RUNTIME_GPU_HIP_H
#define INGOT_LIB_RUNTIME_GPU_HIP_H

typedef void *DeviceAddress;
typedef void *HostSource;
typedef struct ihipModule_t *Module;
typedef struct ihipModuleSymbol_t *Kernel;
typedef struct ihipStream_t *Stream;
typedef struct ihipGraph *Graph;
typedef struct hipGraphExec *Replay;

struct Device {
  int handle;
  /// The copy of the code object that the module is loaded from.
  void *code;
};

#define DRIVER_LIBRARIES                                                       \
  "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"
#define BY_VENDOR(cuda, hip) hip

/// Early versions leave hipMemcpyDtoDAsync and hipMemsetD8Async out of a
/// capture.
#define VENDOR_CALLS(X)                                                        \
  X(copy, hipMemcpyAsync, (void *, const void *, size_t, unsigned, Stream))    \
  X(fill, hipMemsetAsync, (void *, int, size_t, Stream))                       \
  X(getCurrentDevice, hipGetDevice, (int *))                                   \
  X(setCurrentDevice, hipSetDevice, (int))

/// Each number, with the vendor's name for it.
#define DRIVER_CONSTANTS(X)                                                    \
  X(kNonBlockingStream, hipStreamNonBlocking, 1)                               \
  X(kCaptureOfThisThread, hipStreamCaptureModeThreadLocal, 1)                  \
  X(kDeviceToDevice, hipMemcpyDeviceToDevice, 3)                               \
  X(kParameterBuffer, HIP_LAUNCH_PARAM_BUFFER_POINTER, 1)                      \
  X(kParameterBytes, HIP_LAUNCH_PARAM_BUFFER_SIZE, 2)                          \
  X(kParametersEnd, HIP_LAUNCH_PARAM_END, 3)

/// The results that have a status of their own.
#define DRIVER_ERRORS(X)                                                       \
  X(hipErrorOutOfMemory, 2, INGOT_ERROR_DEVICE_MEMORY)                         \
  X(hipErrorInsufficientDriver, 35, INGOT_ERROR_DRIVER_TOO_OLD)                \
  X(hipErrorNoDevice, 100, INGOT_ERROR_NO_DEVICE)                              \
  X(hipErrorInvalidDevice, 101, INGOT_ERROR_NO_DEVICE)                         \
  X(hipErrorNoBinaryForGpu, 209, INGOT_ERROR_DEVICE_UNSUPPORTED)               \
  X(hipErrorSharedObjectInitFailed, 303, INGOT_ERROR_DEVICE_UNSUPPORTED)

#endif // INGOT_LIB_RUNTIME_GPU_HIP_H
