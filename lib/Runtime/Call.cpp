//===- Call.cpp - A model bound to its buffers ----------------------------===//

#include "ingot/Runtime/Call.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/InputFile.h"
#include "ingot/Runtime/Pool.h"
#include "ingot/Runtime/Processor.h"

#include <algorithm>

using namespace mlir::ingot::runtime;

/// Returns, for example, "the model's inputs are 'a', 'b'".
template <typename Named>
static std::string listNames(const Named *const *items, int32_t count,
                             const std::string &role) {
  if (count == 0)
    return "the model has no " + role + "s";
  std::string text = "the model's " + role + "s are ";
  for (int32_t i = 0; i < count; ++i)
    text += std::string(i ? ", '" : "'") + items[i]->name + "'";
  return text;
}

std::vector<std::string>
mlir::ingot::runtime::assignFiles(const std::vector<std::string> &arguments,
                                  const ingot_tensor *const *ports,
                                  int32_t count, const std::string &role) {
  std::vector<std::string> files(count);
  std::vector<std::string> unnamed;
  for (const std::string &argument : arguments) {
    const auto *port = std::find_if(ports, ports + count, [&](const auto *p) {
      return argument.rfind(p->name + std::string("="), 0) == 0;
    });
    if (port != ports + count) {
      std::string name = (*port)->name;
      std::string &file = files[port - ports];
      if (!file.empty())
        throw Error("the " + role + " '" + name + "' is given twice");
      file = argument.substr(name.size() + 1);
      if (file.empty())
        throw Error("expected a file after '" + argument + "'");
      continue;
    }
    // A path may hold a '=' too, but then it has a folder or it exists.
    size_t equals = argument.find('=');
    if (equals < argument.find('/') && access(argument.c_str(), F_OK) != 0)
      throw Error("there is no " + role + " '" + argument.substr(0, equals) +
                  "'; " + listNames(ports, count, role));
    unnamed.push_back(argument);
  }
  for (const std::string &file : unnamed) {
    auto vacant = std::find(files.begin(), files.end(), "");
    if (vacant == files.end())
      throw Error(file + ": one " + role + " too many; " +
                  listNames(ports, count, role));
    *vacant = file;
  }
  return files;
}

namespace {
/// Collects the size of each dimension from the places that give one.
class DimensionSizes {
public:
  explicit DimensionSizes(const ingot_descriptor &model)
      : model(model), sources(model.dimension_count) {
    for (int32_t i = 0; i < model.dimension_count; ++i)
      sizes.push_back(std::clamp<int64_t>(1, model.dimensions[i]->low,
                                          model.dimensions[i]->high));
  }

  void set(int32_t index, int64_t size, const std::string &source) {
    const ingot_dimension &dimension = *model.dimensions[index];
    std::string fact = source + ": the dimension '" + dimension.name + "' is " +
                       std::to_string(size) + " here, but ";
    if (!sources[index].empty() && sizes[index] != size)
      throw Error(fact + std::to_string(sizes[index]) + " in " +
                  sources[index]);
    if (size < dimension.low)
      throw Error(fact + "must be at least " + std::to_string(dimension.low));
    if (size > dimension.high)
      throw Error(fact + "must be at most " + std::to_string(dimension.high));
    sizes[index] = size;
    sources[index] = source;
  }

  void set(const std::string &name, int64_t size) {
    for (int32_t i = 0; i < model.dimension_count; ++i)
      if (name == model.dimensions[i]->name)
        return set(i, size, "--dim");
    throw Error(
        "--dim: there is no dimension '" + name + "'; " +
        listNames(model.dimensions, model.dimension_count, "dimension"));
  }

  /// A size that nothing gave is as near to 1 as its bounds allow.
  const std::vector<int64_t> &get() const { return sizes; }

private:
  const ingot_descriptor &model;
  std::vector<int64_t> sizes;
  std::vector<std::string> sources;
};
} // namespace

static Tensor readInput(const ingot_tensor &port, const std::string &file,
                        DimensionSizes &sizes) {
  Tensor tensor = InputFile(file).read(port);
  for (int32_t axis = 0; axis < port.rank; ++axis)
    if (port.shape[axis] == INGOT_DYNAMIC)
      sizes.set(port.dimensions[axis], tensor.shape[axis], file);
  return tensor;
}

static Tensor makeUpInput(const ingot_tensor &port,
                          const std::vector<int64_t> &dimensions) {
  Shape shape(port.shape, port.shape + port.rank);
  for (int32_t axis = 0; axis < port.rank; ++axis)
    if (shape[axis] == INGOT_DYNAMIC)
      shape[axis] = dimensions[port.dimensions[axis]];
  Tensor tensor(ElementType::get(port.type), shape);
  tensor.makeUpElements();
  return tensor;
}

void Call::bindInputs(const CallOptions &options) {
  DimensionSizes sizes(model);
  for (const auto &[name, size] : options.dimensions)
    sizes.set(name, size);

  files = assignFiles(expandArchives(options.inputs, model), model.inputs,
                      model.input_count, "input");
  std::vector<std::optional<Tensor>> given(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    const ingot_tensor &port = *model.inputs[i];
    if (!files[i].empty())
      given[i] = readInput(port, files[i], sizes);
    else if (!options.makeUpInputs)
      throw Error(std::string("no --input gives '") + port.name +
                  "', which is " + describe(port));
  }

  dimensions = sizes.get();
  for (size_t i = 0; i < files.size(); ++i) {
    std::optional<Tensor> &tensor = given[i];
    inputs.push_back(tensor ? std::move(*tensor)
                            : makeUpInput(*model.inputs[i], dimensions));
    inputPointers.push_back(inputs.back().buffer.data());
  }
}

void Call::allocateOutputs() {
  // One spare, since a model refuses null even if it has only scalar outputs.
  size_t axes = 1;
  for (int32_t i = 0; i < model.output_count; ++i)
    axes += model.outputs[i]->rank;
  outputSizes.resize(axes);
  check(model.output_shapes(dimensions.data(), outputSizes.data()));
  // An output whose shape depends on data is empty until the first call.
  std::replace(outputSizes.begin(), outputSizes.end(), INGOT_DYNAMIC, 0);

  auto next = outputSizes.begin();
  for (int32_t i = 0; i < model.output_count; ++i) {
    const ingot_tensor &port = *model.outputs[i];
    outputs.emplace_back(ElementType::get(port.type),
                         Shape(next, next + port.rank));
    outputPointers.push_back(outputs.back().buffer.data());
    next += port.rank;
  }
}

void Call::loadOnGpu() {
  ingot_gpu_context *context = nullptr;
  if (int status = model.gpu->create(0, &context))
    throw Error(std::string("the model was compiled for ") + model.target +
                ": " + model.error_string(status));
  gpuContext.reset(context, model.gpu->destroy);
}

Call::Call(const ingot_descriptor &model, const CallOptions &options)
    : model(model) {
  std::string missing = findMissingFeatures(model.features);
  if (!missing.empty())
    throw Error(std::string("the model was compiled for ") + model.target +
                ", and this processor lacks " + missing);
  bindInputs(options);
  allocateOutputs();
  bool isForGpu = model.version >= 3 && model.gpu;
  pool.reset(ingot_pool_create(isForGpu ? 1 : options.threads),
             ingot_pool_destroy);
  if (!pool)
    throw Error("cannot allocate the thread pool");
  arenaBytes = model.arena_bytes(dimensions.data(), getThreads());
  if (isForGpu)
    loadOnGpu();
  else
    arena = Buffer(arenaBytes);
}

std::vector<std::string> Call::getInputPaths() const {
  std::vector<std::string> paths;
  for (const std::string &file : files)
    if (!file.empty())
      paths.push_back(InputFile(file).getPath());
  return paths;
}

int32_t Call::getThreads() const {
  return ingot_pool_executor(pool.get())->workers;
}

void Call::check(int status) const {
  if (status == INGOT_OK)
    return;
  std::string message =
      std::string("the model failed: ") + model.error_string(status);
  if (int code = isOnGpu() ? model.gpu->driver_error(gpuContext.get()) : 0)
    message += " (the driver's error " + std::to_string(code) + ")";
  for (size_t i = 0; i < dimensions.size(); ++i)
    message += std::string(i ? ", " : "; ") + model.dimensions[i]->name + "=" +
               std::to_string(dimensions[i]);
  throw Error(message);
}

static void *allocateBlock(void *, size_t bytes) {
  void *block = nullptr;
  return posix_memalign(&block, INGOT_ARENA_ALIGNMENT, bytes) == 0 ? block
                                                                   : nullptr;
}

static void releaseBlock(void *, void *block) { std::free(block); }

void Call::runWithAllocator(const ingot_executor *executor) {
  ingot_allocator allocator = {nullptr, allocateBlock, releaseBlock};
  ingot_call call = {sizeof(ingot_call),
                     arena.data(),
                     arena.size(),
                     dimensions.data(),
                     inputPointers.data(),
                     outputPointers.data(),
                     outputSizes.data(),
                     executor,
                     &allocator};
  check(model.run_ex(&call));

  auto next = outputSizes.begin();
  for (int32_t i = 0; i < model.output_count; ++i) {
    const ingot_tensor &port = *model.outputs[i];
    if (port.allocated) {
      Tensor &output = outputs[i];
      output.shape.assign(next, next + port.rank);
      output.buffer =
          Buffer(outputPointers[i], countBytes(*output.type, output.shape));
    }
    next += port.rank;
  }
}

void Call::replay(int64_t count) {
  check(model.gpu->replay(gpuContext.get(), count));
}

void Call::run() {
  if (isOnGpu())
    return check(model.gpu->run(gpuContext.get(), dimensions.data(),
                                inputPointers.data(), outputPointers.data()));
  const ingot_executor *executor =
      getThreads() > 1 ? ingot_pool_executor(pool.get()) : nullptr;
  if (model.version >= 2 && model.run_ex)
    return runWithAllocator(executor);
  check(model.run(arena.data(), arena.size(), dimensions.data(),
                  inputPointers.data(), outputPointers.data(), executor));
}
