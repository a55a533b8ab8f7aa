//===- HostCall.c - A call with the host's pointers -----------------------===//
//
// The context keeps a device buffer for each tensor and for the arena. Their
// addresses stay the same, so one graph serves until the dimensions change.
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include <stdlib.h>

struct HostCall {
  /// The inputs, the outputs and then the arena.
  int32_t bufferCount;
  void **buffers;
  size_t *capacities;
  /// What each buffer holds at `dims`.
  size_t *bytes;
  int64_t *dims;
  int64_t *outputSizes;
  /// Null unless it is the call at `dims`.
  Replay replay;
};

/// Lays the arrays, whose items are all of one size, behind the struct.
static struct HostCall *createHostCall(const struct ingot_descriptor *model) {
  int32_t buffers = model->input_count + model->output_count + 1;
  size_t words = 3 * (size_t)buffers + model->dimension_count;
  for (int32_t i = 0; i < model->output_count; ++i)
    words += model->outputs[i]->rank;
  struct HostCall *call = calloc(1, sizeof *call + words * sizeof(int64_t));
  if (!call)
    return NULL;
  call->bufferCount = buffers;
  call->buffers = (void **)(call + 1);
  call->capacities = (size_t *)(call->buffers + buffers);
  call->bytes = call->capacities + buffers;
  call->dims = (int64_t *)(call->bytes + buffers);
  call->outputSizes = call->dims + model->dimension_count;
  return call;
}

void destroyHostCall(struct Driver *driver, struct HostCall *call) {
  if (call->replay)
    driver->destroyReplay(call->replay);
  for (int32_t i = 0; i < call->bufferCount; ++i)
    if (call->buffers[i])
      driver->release((DeviceAddress)call->buffers[i]);
  free(call);
}

static size_t getElementBytes(int32_t type) {
  switch (type) {
  case INGOT_TYPE_INT64:
  case INGOT_TYPE_UINT64:
  case INGOT_TYPE_FLOAT64:
    return 8;
  case INGOT_TYPE_INT32:
  case INGOT_TYPE_UINT32:
  case INGOT_TYPE_FLOAT32:
    return 4;
  case INGOT_TYPE_INT16:
  case INGOT_TYPE_UINT16:
  case INGOT_TYPE_FLOAT16:
  case INGOT_TYPE_BFLOAT16:
    return 2;
  default:
    return 1;
  }
}

static int64_t getDimension(const struct ingot_descriptor *model,
                            const int64_t *dims, int32_t index) {
  return dims ? dims[index] : model->dimensions[index]->stored;
}

/// Sets the `dims` of `call`, and the bytes of each buffer.
static int measure(const struct ingot_descriptor *model, const int64_t *dims,
                   struct HostCall *call) {
  // This also shows that no size overflows.
  int status = model->output_shapes(dims, call->outputSizes);
  if (status)
    return status;
  for (int32_t i = 0; i < model->dimension_count; ++i)
    call->dims[i] = getDimension(model, dims, i);

  size_t *bytes = call->bytes;
  for (int32_t i = 0; i < model->input_count; ++i, ++bytes) {
    const struct ingot_tensor *input = model->inputs[i];
    *bytes = getElementBytes(input->type);
    for (int32_t axis = 0; axis < input->rank; ++axis)
      *bytes *= input->shape[axis] == INGOT_DYNAMIC
                    ? call->dims[input->dimensions[axis]]
                    : input->shape[axis];
  }
  const int64_t *size = call->outputSizes;
  for (int32_t i = 0; i < model->output_count; ++i, ++bytes) {
    *bytes = getElementBytes(model->outputs[i]->type);
    for (int32_t axis = 0; axis < model->outputs[i]->rank; ++axis)
      *bytes *= *size++;
  }
  *bytes = model->arena_bytes(dims, 1);
  return INGOT_OK;
}

/// A buffer never shrinks, so sizes that come and go cost no allocation.
static int growBuffers(struct Driver *driver, struct HostCall *call) {
  for (int32_t i = 0; i < call->bufferCount; ++i) {
    if (call->bytes[i] <= call->capacities[i])
      continue;
    if (call->buffers[i])
      driver->release((DeviceAddress)call->buffers[i]);
    call->buffers[i] = NULL;
    call->capacities[i] = 0;
    DeviceAddress buffer;
    int status = check(driver, driver->allocate(&buffer, call->bytes[i]));
    if (status)
      return status;
    call->buffers[i] = (void *)buffer; // NOLINT(performance-no-int-to-ptr)
    call->capacities[i] = call->bytes[i];
  }
  return INGOT_OK;
}

static int capture(struct ingot_gpu_context *context, struct HostCall *call) {
  struct Driver *driver = &context->driver;
  int status = check(
      driver, driver->beginCapture(context->stream, kCaptureOfThisThread));
  if (status)
    return status;
  int32_t arena = call->bufferCount - 1;
  status =
      enqueueCall(context, call->buffers[arena], call->bytes[arena], call->dims,
                  (const void *const *)call->buffers,
                  call->buffers + context->program->descriptor->input_count,
                  context->stream);
  Graph graph;
  DriverResult ended = driver->endCapture(context->stream, &graph);
  if (ended)
    return status ? status : check(driver, ended);

  Replay replay;
  if (!status)
    status = check(driver, driver->createReplay(&replay, graph, 0));
  if (!status)
    call->replay = replay;
  driver->destroyGraph(graph);
  return status;
}

static int isCapturedFor(const struct HostCall *call, const int64_t *dims,
                         const struct ingot_descriptor *model) {
  for (int32_t i = 0; i < model->dimension_count; ++i)
    if (getDimension(model, dims, i) != call->dims[i])
      return 0;
  return call->replay != NULL;
}

/// Gives the context the buffers and the graph for `dims`.
static int prepare(struct ingot_gpu_context *context, const int64_t *dims) {
  const struct ingot_descriptor *model = context->program->descriptor;
  if (!context->hostCall)
    context->hostCall = createHostCall(model);
  struct HostCall *call = context->hostCall;
  if (!call)
    return INGOT_ERROR_OUT_OF_MEMORY;
  if (isCapturedFor(call, dims, model))
    return INGOT_OK;

  if (call->replay)
    context->driver.destroyReplay(call->replay);
  call->replay = NULL;
  int status = measure(model, dims, call);
  if (!status)
    status = growBuffers(&context->driver, call);
  return status ? status : capture(context, call);
}

/// Returns whether each tensor that has any `bytes` has a pointer.
static int arePresent(const void *const *tensors, const size_t *bytes,
                      int32_t count) {
  for (int32_t i = 0; i < count; ++i)
    if (!tensors || (bytes[i] && !tensors[i]))
      return 0;
  return 1;
}

static int startReplay(struct ingot_gpu_context *context) {
  struct Driver *driver = &context->driver;
  return getStatus(
      driver, driver->startReplay(context->hostCall->replay, context->stream),
      INGOT_ERROR_LAUNCH);
}

/// Waits even after a failure, so that the caller's memory is its own again.
static int finish(struct ingot_gpu_context *context, int status) {
  const struct HostCall *call = context->hostCall;
  int result = waitForCall(context, call->buffers[call->bufferCount - 1],
                           context->stream);
  return status ? status : result;
}

static int copyAndReplay(struct ingot_gpu_context *context,
                         const void *const *inputs, void *const *outputs) {
  const struct ingot_descriptor *model = context->program->descriptor;
  struct Driver *driver = &context->driver;
  void *const *buffer = context->hostCall->buffers;
  const size_t *bytes = context->hostCall->bytes;
  if (!arePresent(inputs, bytes, model->input_count) ||
      !arePresent((const void *const *)outputs, bytes + model->input_count,
                  model->output_count))
    return INGOT_ERROR_NULL_ARGUMENT;

  int status = INGOT_OK;
  for (int32_t i = 0; i < model->input_count; ++i, ++buffer, ++bytes)
    if (*bytes && !status)
      status = check(driver, driver->upload((DeviceAddress)*buffer,
                                            (HostSource)inputs[i], *bytes,
                                            context->stream));
  if (!status)
    status = startReplay(context);
  for (int32_t i = 0; i < model->output_count; ++i, ++buffer, ++bytes)
    if (*bytes && !status)
      status = getStatus(driver,
                         driver->download(outputs[i], (DeviceAddress)*buffer,
                                          *bytes, context->stream),
                         INGOT_ERROR_LAUNCH);
  return finish(context, status);
}

EXPORTED int ingot_gpu_run(struct ingot_gpu_context *context,
                           const int64_t *dims, const void *const *inputs,
                           void *const *outputs) {
  if (!context)
    return INGOT_ERROR_NULL_ARGUMENT;
  struct Device previous;
  int status = enterDevice(&context->driver, &previous);
  if (status)
    return status;
  status = prepare(context, dims);
  if (!status)
    status = copyAndReplay(context, inputs, outputs);
  leaveDevice(&context->driver, &previous);
  return status;
}

EXPORTED int ingot_gpu_replay(struct ingot_gpu_context *context,
                              int64_t count) {
  if (!context || !context->hostCall || !context->hostCall->replay)
    return INGOT_ERROR_NULL_ARGUMENT;
  struct Device previous;
  int status = enterDevice(&context->driver, &previous);
  if (status)
    return status;
  for (int64_t i = 0; i < count && !status; ++i)
    status = startReplay(context);
  status = finish(context, status);
  leaveDevice(&context->driver, &previous);
  return status;
}

/// Serves a program that was written for a CPU's model.
EXPORTED int ingot_run(void *arena, size_t arenaBytes, const int64_t *dims,
                       const void *const *inputs, void *const *outputs,
                       const struct ingot_executor *executor) {
  struct ingot_gpu_context *context;
  int status = ingot_gpu_create(0, &context);
  if (!status)
    status = ingot_gpu_run(context, dims, inputs, outputs);
  ingot_gpu_destroy(context);
  return status;
}
