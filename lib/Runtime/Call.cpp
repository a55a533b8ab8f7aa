//===- Call.cpp - A model bound to its buffers ----------------------------===//

#include "ingot/Runtime/Call.h"

#include "ingot/Runtime/DimensionSizes.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/InputFile.h"
#include "ingot/Runtime/Pool.h"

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

static int32_t findDimension(const ingot_descriptor &model,
                             const std::string &name) {
  for (int32_t i = 0; i < model.dimension_count; ++i)
    if (name == model.dimensions[i]->name)
      return i;
  throw Error("--dim: there is no dimension '" + name + "'; " +
              listNames(model.dimensions, model.dimension_count, "dimension"));
}

static Tensor readInput(const ingot_tensor &port, const std::string &file,
                        DimensionSizes &sizes) {
  Tensor tensor = InputFile(file).read(port);
  sizes.set(port, tensor.shape, file);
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
    sizes.set(findDimension(model, name), size, "--dim");

  files = assignFiles(expandArchives(options.inputs, model.inputs,
                                     model.input_count, "input", "--input"),
                      model.inputs, model.input_count, "input");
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
  // An output whose shape depends on data is empty until the first call.
  outputSizes = instance.getOutputSizes(dimensions);
  auto next = outputSizes.begin();
  for (int32_t i = 0; i < model.output_count; ++i) {
    const ingot_tensor &port = *model.outputs[i];
    outputs.emplace_back(ElementType::get(port.type),
                         Shape(next, next + port.rank));
    outputPointers.push_back(outputs.back().buffer.data());
    next += port.rank;
  }
}

void Call::allocateArena(int32_t threads) {
  pool.reset(ingot_pool_create(isOnGpu() ? 1 : threads), ingot_pool_destroy);
  if (!pool)
    throw Error("cannot allocate the thread pool");
  arenaBytes = model.arena_bytes(dimensions.data(), getThreads());
  if (!isOnGpu())
    arena = Buffer(arenaBytes);
}

Call::Call(const ingot_descriptor &model, const CallOptions &options)
    : model(model), instance(model) {
  bindInputs(options);
  allocateOutputs();
  allocateArena(options.threads);
}

Call::Call(const ingot_descriptor &model,
           const std::vector<const Tensor *> &tensors, int32_t threads)
    : model(model), instance(model) {
  DimensionSizes sizes(model);
  for (int32_t i = 0; i < model.input_count; ++i) {
    sizes.set(*model.inputs[i], tensors[i]->shape, model.inputs[i]->name);
    inputPointers.push_back(tensors[i]->buffer.data());
  }
  dimensions = sizes.get();
  allocateOutputs();
  allocateArena(threads);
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

void Call::run() {
  const ingot_executor *executor =
      getThreads() > 1 ? ingot_pool_executor(pool.get()) : nullptr;
  instance.run(dimensions, inputPointers.data(), outputPointers.data(),
               outputSizes, arena, executor);

  auto next = outputSizes.begin();
  for (int32_t i = 0; i < model.output_count; ++i) {
    int32_t rank = model.outputs[i]->rank;
    if (instance.allocatesOutput(i)) {
      Tensor &output = outputs[i];
      output.shape.assign(next, next + rank);
      output.buffer =
          Buffer(outputPointers[i], countBytes(*output.type, output.shape));
    }
    next += rank;
  }
}
