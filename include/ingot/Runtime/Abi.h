//===- Abi.h - The types that every compiled model shares -------*- C++ -*-===//
//
// This file is C99 and C++, and its text is part of every generated header. It
// only grows: enumerators keep their values, and a struct gains members at its
// end, together with a new INGOT_ABI_VERSION.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_RUNTIME_ABI_H
#define INGOT_RUNTIME_ABI_H

// NOLINTBEGIN

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INGOT_ABI_VERSION 4

/// The alignment of an arena, in bytes.
#define INGOT_ARENA_ALIGNMENT 64

/// The alignment of an input or an output in a GPU's memory, in bytes.
#define INGOT_GPU_TENSOR_ALIGNMENT 16

/// The size of an axis that depends on `dims`, or on data.
#define INGOT_DYNAMIC (-1)

/// What a call returns.
enum ingot_status {
  INGOT_OK = 0,
  INGOT_ERROR_NULL_ARGUMENT = 1,
  INGOT_ERROR_ARENA_TOO_SMALL = 2,
  INGOT_ERROR_ARENA_MISALIGNED = 3,
  INGOT_ERROR_DIMENSION_RANGE = 4,
  INGOT_ERROR_SHAPE_MISMATCH = 5,
  INGOT_ERROR_INDEX_RANGE = 6,
  INGOT_ERROR_OUT_OF_MEMORY = 7,
  INGOT_ERROR_NEEDS_ALLOCATOR = 8,
  INGOT_ERROR_STRUCT_SIZE = 9,
  INGOT_ERROR_PROCESSOR = 10,
  // Only a model for a GPU returns these.
  INGOT_ERROR_TENSOR_MISALIGNED = 11,
  INGOT_ERROR_NO_DRIVER = 12,
  INGOT_ERROR_DRIVER_TOO_OLD = 13,
  INGOT_ERROR_NO_DEVICE = 14,
  INGOT_ERROR_DEVICE_UNSUPPORTED = 15,
  INGOT_ERROR_DEVICE_MEMORY = 16,
  INGOT_ERROR_LAUNCH = 17,
  INGOT_ERROR_DRIVER = 18
};

/// Does the items from `begin` up to, but not including, `end`.
typedef void (*ingot_task)(const void *args, int64_t begin, int64_t end,
                           int32_t worker);

/// Lends threads to a model. `parallel_for` cuts the range from 0 to `count` in
/// any way, and returns when all of it is done. Tasks that run at once get
/// different `worker` values, each less than `workers`.
struct ingot_executor {
  void *self;
  int32_t workers;
  void (*parallel_for)(void *self, ingot_task task, const void *args,
                       int64_t count);
};

/// Lends memory to a model whose sizes depend on data. Only the calling thread
/// uses it. `allocate` returns null if it fails, and otherwise a block that is
/// aligned to at least 8 bytes. `bytes` is never 0, and `block` never null.
struct ingot_allocator {
  void *self;
  void *(*allocate)(void *self, size_t bytes);
  void (*release)(void *self, void *block);
};

/// The arguments of a call with an allocator.
struct ingot_call {
  /// `sizeof(struct ingot_call)`, which tells what members there are.
  size_t size;
  void *arena;
  size_t arena_bytes;
  const int64_t *dims;
  const void *const *inputs;
  /// The caller's buffer for each output, except those that are `allocated`.
  /// For these a call that succeeds stores a block, which the caller releases.
  void **outputs;
  /// A call that succeeds stores the sizes of all outputs, one after another.
  int64_t *output_sizes;
  const struct ingot_executor *executor;
  const struct ingot_allocator *allocator;
};

/// How an element is stored. An integer of another width, such as 4 or 48 bits,
/// takes the next wider type.
enum ingot_type {
  INGOT_TYPE_BOOL = 1,
  INGOT_TYPE_INT8 = 2,
  INGOT_TYPE_INT16 = 3,
  INGOT_TYPE_INT32 = 4,
  INGOT_TYPE_INT64 = 5,
  INGOT_TYPE_UINT8 = 6,
  INGOT_TYPE_UINT16 = 7,
  INGOT_TYPE_UINT32 = 8,
  INGOT_TYPE_UINT64 = 9,
  INGOT_TYPE_FLOAT16 = 10,
  INGOT_TYPE_BFLOAT16 = 11,
  INGOT_TYPE_FLOAT32 = 12,
  INGOT_TYPE_FLOAT64 = 13,
  INGOT_TYPE_FLOAT8_E4M3FN = 14,
  INGOT_TYPE_FLOAT8_E5M2 = 15
};

/// An element `q` stands for `scale * (q - zero_point)`.
struct ingot_quantization {
  /// The axis whose index picks the scale and zero point, or -1 if there is one
  /// pair for the whole tensor.
  int32_t axis;
  int32_t count;
  const double *scales;
  const int64_t *zero_points;
};

/// An input or an output.
struct ingot_tensor {
  const char *name;
  /// An `enum ingot_type`.
  int32_t type;
  int32_t rank;
  /// For each axis, its size or INGOT_DYNAMIC.
  const int64_t *shape;
  /// For each axis of an input, the index in `dims` of its size, or -1 if it is
  /// static. Null for an output.
  const int32_t *dimensions;
  /// Null unless the tensor is quantised.
  const struct ingot_quantization *quantization;
  /// Since version 2. 1 for an output whose shape depends on data, and which
  /// the call therefore allocates; otherwise 0.
  int32_t allocated;
};

/// A size that the caller chooses. Both bounds are inclusive.
struct ingot_dimension {
  const char *name;
  int64_t low;
  /// INT64_MAX if there is no bound.
  int64_t high;
  /// Since version 3. The size where `dims` is null, or -1 if it may not be.
  int64_t stored;
};

/// A model's kernels and weights, loaded on one GPU.
struct ingot_gpu_context;

/// The functions of a model for a GPU. Its header describes them.
struct ingot_gpu {
  /// What `--gpu-arch` named.
  const char *architecture;
  int (*create)(int32_t device, struct ingot_gpu_context **context);
  void (*destroy)(struct ingot_gpu_context *context);
  int (*enqueue)(struct ingot_gpu_context *context, void *arena,
                 size_t arena_bytes, const int64_t *dims,
                 const void *const *inputs, void *const *outputs, void *stream);
  int (*wait)(struct ingot_gpu_context *context, const void *arena,
              void *stream);
  int (*run)(struct ingot_gpu_context *context, const int64_t *dims,
             const void *const *inputs, void *const *outputs);
  int (*replay)(struct ingot_gpu_context *context, int64_t count);
  int (*driver_error)(const struct ingot_gpu_context *context);
  /// Since version 4.
  int (*create_ex)(int32_t device, struct ingot_gpu_context **context,
                   int *driver_error);
};

/// All that a program needs to call a model without its header. The lists hold
/// pointers, so that what they point to can grow.
struct ingot_descriptor {
  /// The INGOT_ABI_VERSION of the compiler, which tells what members there are.
  int32_t version;
  int32_t input_count;
  int32_t output_count;
  int32_t dimension_count;
  const char *name;
  /// What `--target` named, never "host".
  const char *target;
  /// The processor features that the code needs, as LLVM names them, separated
  /// by commas.
  const char *features;
  const struct ingot_tensor *const *inputs;
  const struct ingot_tensor *const *outputs;
  const struct ingot_dimension *const *dimensions;

  size_t (*arena_bytes)(const int64_t *dims, int32_t workers);
  int (*output_shapes)(const int64_t *dims, int64_t *sizes);
  int (*run)(void *arena, size_t arena_bytes, const int64_t *dims,
             const void *const *inputs, void *const *outputs,
             const struct ingot_executor *executor);
  const char *(*error_string)(int code);
  /// Since version 2. Null unless the model needs an allocator.
  int (*run_ex)(const struct ingot_call *call);
  /// Since version 3. Null unless the model is for a GPU.
  const struct ingot_gpu *gpu;
};

#ifdef __cplusplus
}
#endif

// NOLINTEND

#endif // INGOT_RUNTIME_ABI_H
