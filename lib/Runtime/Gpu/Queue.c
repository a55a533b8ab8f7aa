//===- Queue.c - A call as work on a stream -------------------------------===//
//
// Nothing here allocates, and only `waitForCall` waits, so the rest may be
// captured in a graph.
//
//===----------------------------------------------------------------------===//

#include "Context.h"

void ingot_gpu_launch(struct Queue *queue, int64_t kernel, int64_t threads,
                      uint64_t *words, int64_t operands, int64_t tasks) {
  struct Driver *driver = &queue->context->driver;
  size_t bytes = (operands + 1) * sizeof *words;
  // NOLINTBEGIN(performance-no-int-to-ptr): the drivers define these keys so.
  void *parameters[] = {(void *)kParameterBuffer, words,
                        (void *)kParameterBytes, &bytes,
                        (void *)kParametersEnd};
  // NOLINTEND(performance-no-int-to-ptr)
  int64_t largest = getLargestGrid(threads);
  for (int64_t first = 0; first < tasks && !queue->status; first += largest) {
    int64_t blocks = tasks - first < largest ? tasks - first : largest;
    words[operands] = first;
    queue->status = getStatus(driver,
                              driver->launch(queue->context->kernels[kernel],
                                             blocks, 1, 1, threads, 1, 1, 0,
                                             queue->stream, NULL, parameters),
                              INGOT_ERROR_LAUNCH);
  }
}

void ingot_gpu_copy(struct Queue *queue, void *target, const void *source,
                    int64_t bytes) {
  struct Driver *driver = &queue->context->driver;
  if (bytes > 0 && !queue->status)
    queue->status = copyOnDevice(driver, (DeviceAddress)target,
                                 (DeviceAddress)source, bytes, queue->stream);
}

void ingot_gpu_clear(struct Queue *queue, int32_t *word) {
  struct Driver *driver = &queue->context->driver;
  queue->status = check(driver, driver->fill((DeviceAddress)word, 0,
                                             sizeof *word, queue->stream));
}

int enqueueCall(struct ingot_gpu_context *context, void *arena,
                size_t arenaBytes, const int64_t *dims,
                const void *const *inputs, void *const *outputs,
                Stream stream) {
  struct Queue queue = {context, stream, INGOT_OK};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const void *weights = (const void *)context->weights;
  int status = context->program->enqueue(arena, arenaBytes, dims, inputs,
                                         outputs, &queue, weights);
  return queue.status ? queue.status : status;
}

int waitForCall(struct ingot_gpu_context *context, const void *arena,
                Stream stream) {
  struct Driver *driver = &context->driver;
  int32_t word = INGOT_OK;
  DriverResult read = 0;
  if (context->program->hasStatus)
    read = driver->download(&word, (DeviceAddress)arena, sizeof word, stream);
  DriverResult waited = driver->synchronize(stream);
  // A fault in a kernel shows in whichever call comes next.
  int status = getStatus(driver, read ? read : waited, INGOT_ERROR_LAUNCH);
  return status ? status : word;
}

/// The model's own code reports an array that is null.
static int areAligned(const void *const *tensors, int32_t count) {
  for (int32_t i = 0; tensors && i < count; ++i)
    if ((uintptr_t)tensors[i] % INGOT_GPU_TENSOR_ALIGNMENT != 0)
      return 0;
  return 1;
}

EXPORTED int ingot_gpu_enqueue(struct ingot_gpu_context *context, void *arena,
                               size_t arenaBytes, const int64_t *dims,
                               const void *const *inputs, void *const *outputs,
                               void *stream) {
  if (!context)
    return INGOT_ERROR_NULL_ARGUMENT;
  const struct ingot_descriptor *model = context->program->descriptor;
  if (!areAligned(inputs, model->input_count) ||
      !areAligned((const void *const *)outputs, model->output_count))
    return INGOT_ERROR_TENSOR_MISALIGNED;
  struct Device previous;
  int status = enterDevice(&context->driver, &previous);
  if (status)
    return status;
  status =
      enqueueCall(context, arena, arenaBytes, dims, inputs, outputs, stream);
  leaveDevice(&context->driver, &previous);
  return status;
}

EXPORTED int ingot_gpu_wait(struct ingot_gpu_context *context,
                            const void *arena, void *stream) {
  if (!context || (context->program->hasStatus && !arena))
    return INGOT_ERROR_NULL_ARGUMENT;
  struct Device previous;
  int status = enterDevice(&context->driver, &previous);
  if (status)
    return status;
  status = waitForCall(context, arena, stream);
  leaveDevice(&context->driver, &previous);
  return status;
}
