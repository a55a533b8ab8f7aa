//===- LoadedLibrary.cpp - A compiled model that Python calls -------------===//

#include "LoadedLibrary.h"

#include "ingot/Runtime/DimensionSizes.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Pool.h"

#include <algorithm>
#include <dlfcn.h>
#include <map>

using namespace mlir::ingot::python;
using namespace mlir::ingot::runtime;

/// Returns the pool of `threads` workers that all models share, so that those
/// of one model do not spin on the cores that the next one needs.
static const ingot_executor *getSharedExecutor(int32_t threads) {
  if (threads == 1)
    return nullptr;
  // Never destroyed, since a daemon thread may be in a call at exit.
  static auto &pools = *new std::map<int32_t, ingot_pool *>;
  // The child of a fork has none of the workers, so it starts its own.
  [[maybe_unused]] static int registered =
      pthread_atfork(nullptr, nullptr, [] { pools.clear(); });
  ingot_pool *&pool = pools[threads];
  if (!pool)
    pool = ingot_pool_create(threads);
  if (!pool)
    throw Error("cannot allocate the thread pool");
  return ingot_pool_executor(pool);
}

static std::shared_ptr<void> openLibrary(const char *path) {
  void *handle = dlopen(path, RTLD_NOW);
  if (!handle)
    throw Error(dlerror());
  return {handle, dlclose};
}

static const ingot_descriptor &findDescriptor(void *handle,
                                              const char *symbol) {
  void *function = dlsym(handle, symbol);
  if (!function)
    throw Error(dlerror());
  return *reinterpret_cast<const ingot_descriptor *(*)()>(function)();
}

LoadedLibrary::LoadedLibrary(const char *path, const char *symbol,
                             int32_t threads, int32_t device)
    : handle(openLibrary(path)), model(findDescriptor(handle.get(), symbol)),
      instance(model, device), threads(threads) {
  if (instance.isOnGpu())
    this->threads = 1;
  else if (threads == 0)
    this->threads = ingot_available_cores();
  for (int32_t i = 0; i < model.input_count; ++i)
    inputLabels.push_back(std::string("input '") + model.inputs[i]->name + "'");
  for (int32_t i = 0; i < model.output_count; ++i)
    outputFactories.emplace_back(ElementType::get(model.outputs[i]->type));
}

/// Fills `arrays`, and returns the dimensions that their shapes give.
Shape LoadedLibrary::borrowInputs(PyObject *inputs, PyObject *convert,
                                  std::vector<BorrowedArray> &arrays) const {
  DimensionSizes sizes(model);
  for (int32_t i = 0; i < model.input_count; ++i) {
    const ingot_tensor &port = *model.inputs[i];
    const ElementType &type = ElementType::get(port.type);
    PyObject *input = PyTuple_GetItem(inputs, i);
    if (!input)
      throw Raised();
    if (!arrays[i].borrow(input, type) &&
        !arrays[i].borrow(
            own(PyObject_CallFunction(convert, "iO", i, input)).get(), type))
      throw Error(inputLabels[i] + ": its elements cannot be read");

    Shape shape = arrays[i].getShape();
    auto fits = [](int64_t size, int64_t expected) {
      return size == expected || expected == INGOT_DYNAMIC;
    };
    if (!std::equal(shape.begin(), shape.end(), port.shape,
                    port.shape + port.rank, fits))
      throw Error(inputLabels[i] + ": expected " + describe(port) +
                  ", but found " + describe(type, shape));
    sizes.set(port, shape, inputLabels[i]);
  }
  return sizes.get();
}

Buffer LoadedLibrary::takeArena(size_t bytes) {
  if (!idleArenas.empty()) {
    Buffer arena = std::move(idleArenas.back());
    idleArenas.pop_back();
    if (arena.size() >= bytes)
      return arena;
  }
  return Buffer(bytes);
}

void LoadedLibrary::run(const Shape &dimensions,
                        const std::vector<BorrowedArray> &inputs,
                        std::vector<void *> &outputs, Shape &outputSizes) {
  std::vector<const void *> pointers(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    pointers[i] = inputs[i].data();
  const ingot_executor *executor = getSharedExecutor(threads);
  Buffer arena = takeArena(
      instance.isOnGpu() ? 0 : model.arena_bytes(dimensions.data(), threads));
  runWithoutGil([&] {
    instance.run(dimensions, pointers.data(), outputs.data(), outputSizes,
                 arena, executor);
  });
  idleArenas.push_back(std::move(arena));
}

Object LoadedLibrary::call(PyObject *inputs, PyObject *convert) {
  std::vector<BorrowedArray> borrowed(model.input_count);
  Shape dimensions, sizes;
  blame("InputError", [&] {
    dimensions = borrowInputs(inputs, convert, borrowed);
    sizes = instance.getOutputSizes(dimensions);
  });

  int32_t count = model.output_count;
  std::vector<Object> results(count);
  std::vector<BorrowedArray> written(count);
  std::vector<void *> pointers(count);
  std::vector<const int64_t *> shapes(count + 1, sizes.data());
  for (int32_t i = 0; i < count; ++i) {
    int32_t rank = model.outputs[i]->rank;
    shapes[i + 1] = shapes[i] + rank;
    if (instance.allocatesOutput(i))
      continue;
    results[i] = outputFactories[i].create(shapes[i], rank);
    written[i].borrowForWriting(results[i].get());
    pointers[i] = written[i].data();
  }

  blame("RunError", [&] { run(dimensions, borrowed, pointers, sizes); });

  // Every block gets an owner before anything else can fail.
  std::vector<Buffer> blocks;
  for (int32_t i = 0; i < count; ++i)
    if (instance.allocatesOutput(i))
      blocks.emplace_back(pointers[i],
                          countBytes(ElementType::get(model.outputs[i]->type),
                                     Shape(shapes[i], shapes[i + 1])));
  auto block = blocks.begin();
  return makeTuple(count, [&](Py_ssize_t i) {
    return results[i] ? std::move(results[i])
                      : outputFactories[i].adopt(std::move(*block++), shapes[i],
                                                 model.outputs[i]->rank);
  });
}
