//===- Instance.cpp - A model that is ready to be called ------------------===//

#include "ingot/Runtime/Instance.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Processor.h"

#include <algorithm>

using namespace mlir::ingot::runtime;

static std::string describeStatus(const ingot_descriptor &model, int status,
                                  int driverError) {
  std::string message = model.error_string(status);
  if (driverError)
    message += " (the driver's error " + std::to_string(driverError) + ")";
  return message;
}

Instance::Instance(const ingot_descriptor &model, int32_t device)
    : model(model) {
  std::string subject =
      std::string("the model was compiled for ") + model.target;
  std::string missing = findMissingFeatures(model.features);
  if (!missing.empty())
    throw Error(subject + ", and this processor lacks " + missing);
  if (model.version < 3 || !model.gpu)
    return;
  ingot_gpu_context *context = nullptr;
  int driverError = 0;
  if (int status = model.version >= 4
                       ? model.gpu->create_ex(device, &context, &driverError)
                       : model.gpu->create(device, &context))
    throw Error(subject + ": " + describeStatus(model, status, driverError));
  gpuContext.reset(context, model.gpu->destroy);
}

void Instance::check(int status, const Shape &dimensions,
                     int driverError) const {
  if (status == INGOT_OK)
    return;
  std::string message =
      "the model failed: " + describeStatus(model, status, driverError);
  for (size_t i = 0; i < dimensions.size(); ++i)
    message += std::string(i ? ", " : "; ") + model.dimensions[i]->name + "=" +
               std::to_string(dimensions[i]);
  throw Error(message);
}

void Instance::checkGpu(int status, const Shape &dimensions) const {
  check(status, dimensions, model.gpu->driver_error(gpuContext.get()));
}

Shape Instance::getOutputSizes(const Shape &dimensions) const {
  // One spare, since a model refuses null even if it has only scalar outputs.
  size_t axes = 1;
  for (int32_t i = 0; i < model.output_count; ++i)
    axes += model.outputs[i]->rank;
  Shape sizes(axes);
  check(model.output_shapes(dimensions.data(), sizes.data()), dimensions);
  std::replace(sizes.begin(), sizes.end(), INGOT_DYNAMIC, 0);
  return sizes;
}

static void *allocateBlock(void *, size_t bytes) {
  void *block = nullptr;
  return posix_memalign(&block, INGOT_ARENA_ALIGNMENT, bytes) == 0 ? block
                                                                   : nullptr;
}

static void releaseBlock(void *, void *block) { std::free(block); }

void Instance::run(const Shape &dimensions, const void *const *inputs,
                   void **outputs, Shape &outputSizes, const Buffer &arena,
                   const ingot_executor *executor) {
  const int64_t *dims = dimensions.data();
  if (isOnGpu()) {
    std::scoped_lock lock(gpuMutex);
    return checkGpu(model.gpu->run(gpuContext.get(), dims, inputs, outputs),
                    dimensions);
  }
  if (!needsAllocator())
    return check(
        model.run(arena.data(), arena.size(), dims, inputs, outputs, executor),
        dimensions);

  ingot_allocator allocator = {nullptr, allocateBlock, releaseBlock};
  ingot_call call = {
      sizeof(ingot_call), arena.data(), arena.size(), dims, inputs, outputs,
      outputSizes.data(), executor,     &allocator};
  check(model.run_ex(&call), dimensions);
}

void Instance::replay(const Shape &dimensions, int64_t count) {
  std::scoped_lock lock(gpuMutex);
  checkGpu(model.gpu->replay(gpuContext.get(), count), dimensions);
}
