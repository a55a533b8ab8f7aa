// The types of the CUDA driver's interface. A test defines INGOT_VENDOR_HEADER
// to compile the definitions against NVIDIA's own declarations.

#ifndef INGOT_TEST_CUDA_API_H
#define INGOT_TEST_CUDA_API_H

#ifdef INGOT_VENDOR_HEADER

#include <cuda.h>
#define RESULT(name, number, text) static_assert(name == number);
#include "Results.def"

#else

enum CUresult {
#define RESULT(name, number, text) name = (number),
#include "Results.def"
};

enum CUdevice_attribute : unsigned {
  CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76
};
enum CUstreamCaptureMode {
  CU_STREAM_CAPTURE_MODE_GLOBAL,
  CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
  CU_STREAM_CAPTURE_MODE_RELAXED
};
enum {
  CU_STREAM_NON_BLOCKING = 1,
  CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT = 1,
  CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT = 2
};

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st *;
using CUevent = struct CUevent_st *;
using CUfunction = struct CUfunc_st *;
using CUgraph = struct CUgraph_st *;
using CUgraphExec = struct CUgraphExec_st *;
using CUmodule = struct CUmod_st *;
using CUstream = struct CUstream_st *;

#endif // INGOT_VENDOR_HEADER

#define DRIVER_CALL extern "C" [[gnu::visibility("default")]] CUresult

#endif // INGOT_TEST_CUDA_API_H
