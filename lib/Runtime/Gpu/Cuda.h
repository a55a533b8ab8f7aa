//===- Cuda.h - What the runtime uses of NVIDIA's driver ----------*- C -*-===//
//
// Ingot builds without the toolkit, so this restates a part of cuda.h. Where
// that header is installed, a test checks each type, name and number.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_RUNTIME_GPU_CUDA_H
#define INGOT_LIB_RUNTIME_GPU_CUDA_H

typedef unsigned long long DeviceAddress;
typedef const void *HostSource;
typedef struct CUmod_st *Module;
typedef struct CUfunc_st *Kernel;
typedef struct CUstream_st *Stream;
typedef struct CUgraph_st *Graph;
typedef struct CUgraphExec_st *Replay;
typedef struct CUctx_st *PrimaryContext;

struct Device {
  int handle;
  PrimaryContext context;
};

#define DRIVER_LIBRARIES "libcuda.so.1"
#define BY_VENDOR(cuda, hip) cuda

#define VENDOR_CALLS(X)                                                        \
  X(copy, cuMemcpyDtoDAsync_v2,                                                \
    (DeviceAddress, DeviceAddress, size_t, Stream))                            \
  X(fill, cuMemsetD8Async, (DeviceAddress, unsigned char, size_t, Stream))     \
  X(getDevice, cuDeviceGet, (int *, int))                                      \
  X(getAttribute, cuDeviceGetAttribute, (int *, unsigned, int))                \
  X(retainContext, cuDevicePrimaryCtxRetain, (PrimaryContext *, int))          \
  X(releaseContext, cuDevicePrimaryCtxRelease_v2, (int))                       \
  X(pushContext, cuCtxPushCurrent_v2, (PrimaryContext))                        \
  X(popContext, cuCtxPopCurrent_v2, (PrimaryContext *))

/// Each number, with the vendor's name for it.
#define DRIVER_CONSTANTS(X)                                                    \
  X(kNonBlockingStream, CU_STREAM_NON_BLOCKING, 1)                             \
  X(kCaptureOfThisThread, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1)              \
  X(kParameterBuffer, CU_LAUNCH_PARAM_BUFFER_POINTER, 1)                       \
  X(kParameterBytes, CU_LAUNCH_PARAM_BUFFER_SIZE, 2)                           \
  X(kParametersEnd, CU_LAUNCH_PARAM_END, 0)                                    \
  X(kMajorCapability, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)        \
  X(kMinorCapability, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

/// The results that have a status of their own.
#define DRIVER_ERRORS(X)                                                       \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2, INGOT_ERROR_DEVICE_MEMORY)                    \
  X(CUDA_ERROR_STUB_LIBRARY, 34, INGOT_ERROR_NO_DRIVER)                        \
  X(CUDA_ERROR_NO_DEVICE, 100, INGOT_ERROR_NO_DEVICE)                          \
  X(CUDA_ERROR_INVALID_DEVICE, 101, INGOT_ERROR_NO_DEVICE)                     \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209, INGOT_ERROR_DEVICE_UNSUPPORTED)         \
  X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221, INGOT_ERROR_NO_DRIVER)             \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222, INGOT_ERROR_DRIVER_TOO_OLD)

#endif // INGOT_LIB_RUNTIME_GPU_CUDA_H
