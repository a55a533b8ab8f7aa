//===- Context.h - A model that is loaded on a GPU ----------------*- C -*-===//

#ifndef INGOT_LIB_RUNTIME_GPU_CONTEXT_H
#define INGOT_LIB_RUNTIME_GPU_CONTEXT_H

#include "Driver.h"

/// The compiler puts the model's name in place of `ingot` in such a function's.
/// All other symbols become local to the model.
#define EXPORTED __attribute__((visibility("default")))

/// Where the model's host code sends its work.
struct Queue {
  struct ingot_gpu_context *context;
  Stream stream;
  /// After a failure, all further work is dropped.
  int status;
};

/// All that the runtime knows of a model. lib/Output/Exports.cpp defines it.
struct Program {
  const struct ingot_descriptor *descriptor;
  /// PTX that ends in a null, or a code object.
  const void *code;
  size_t codeBytes;
  const char *const *kernelNames;
  int64_t kernelCount;
  const void *weights;
  size_t weightBytes;
  /// Whether a kernel can fail. The arena then starts with an `int32_t` status.
  int64_t hasStatus;
  int (*enqueue)(void *arena, size_t arenaBytes, const int64_t *dims,
                 const void *const *inputs, void *const *outputs,
                 struct Queue *queue, const void *deviceWeights);
};

// NOLINTNEXTLINE(readability-identifier-naming)
extern const struct Program ingot_gpu_program
    __attribute__((visibility("hidden")));

struct ingot_gpu_context {
  const struct Program *program;
  struct Driver driver;
  Module module;
  DeviceAddress weights;
  /// The stream of the uploads, and of the calls with host pointers.
  Stream stream;
  /// Null before the first such call.
  struct HostCall *hostCall;
  Kernel kernels[];
};

// The model's header describes these.
EXPORTED int ingot_gpu_create(int32_t device,
                              struct ingot_gpu_context **created);
EXPORTED int ingot_gpu_create_ex(int32_t device,
                                 struct ingot_gpu_context **created,
                                 int *driverError);
EXPORTED void ingot_gpu_destroy(struct ingot_gpu_context *context);
EXPORTED int ingot_gpu_enqueue(struct ingot_gpu_context *context, void *arena,
                               size_t arenaBytes, const int64_t *dims,
                               const void *const *inputs, void *const *outputs,
                               void *stream);
EXPORTED int ingot_gpu_wait(struct ingot_gpu_context *context,
                            const void *arena, void *stream);
EXPORTED int ingot_gpu_run(struct ingot_gpu_context *context,
                           const int64_t *dims, const void *const *inputs,
                           void *const *outputs);
EXPORTED int ingot_gpu_replay(struct ingot_gpu_context *context, int64_t count);
EXPORTED int ingot_gpu_driver_error(const struct ingot_gpu_context *context);
EXPORTED int ingot_run(void *arena, size_t arenaBytes, const int64_t *dims,
                       const void *const *inputs, void *const *outputs,
                       const struct ingot_executor *executor);

// The model's host code calls these three.

/// Runs `tasks` blocks of so many `threads`. `words` holds the `operands`, and
/// has room for one more word.
void ingot_gpu_launch(struct Queue *queue, int64_t kernel, int64_t threads,
                      uint64_t *words, int64_t operands, int64_t tasks);
void ingot_gpu_copy(struct Queue *queue, void *target, const void *source,
                    int64_t bytes);

/// Clears the status `word`.
void ingot_gpu_clear(struct Queue *queue, int32_t *word);

// The rest need the context's device to be current.

/// Puts one call of the model on `stream`.
int enqueueCall(struct ingot_gpu_context *context, void *arena,
                size_t arenaBytes, const int64_t *dims,
                const void *const *inputs, void *const *outputs, Stream stream);

/// Waits for `stream`, and returns the status that a call left in `arena`.
int waitForCall(struct ingot_gpu_context *context, const void *arena,
                Stream stream);

void destroyHostCall(struct Driver *driver, struct HostCall *call);

#endif // INGOT_LIB_RUNTIME_GPU_CONTEXT_H
