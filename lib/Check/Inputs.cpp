//===- Inputs.cpp - Inputs that exercise a model --------------------------===//

#include "ingot/Check/Inputs.h"

#include "ingot/Runtime/Call.h"
#include "ingot/Runtime/InputFile.h"

#include <cstring>
#include <random>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::check;
using runtime::Tensor;

/// Sizes to try for a dynamic axis. The first leaves a tail after two vectors
/// of 8 or three tiles of 6 rows; windows and strides may need the others.
static constexpr int64_t kLengths[] = {19, 32, 64, 224, 1024};

/// Each proposal may cost a call.
static constexpr size_t kMaxProposals = 6;

Inputs::Inputs(const ingot_descriptor &model,
               const std::vector<std::string> &arguments)
    : given(model.input_count), madeUp(model.input_count),
      givenSizes(model.dimension_count, -1) {
  std::vector<std::string> files = runtime::assignFiles(
      runtime::expandArchives(arguments, model.inputs, model.input_count,
                              "input", "--input"),
      model.inputs, model.input_count, "input");
  runtime::DimensionSizes sizes(model);
  for (auto [index, file] : llvm::enumerate(files)) {
    if (file.empty())
      continue;
    const ingot_tensor &port = *model.inputs[index];
    Tensor tensor = runtime::InputFile(file).read(port);
    sizes.set(port, tensor.shape, file);
    for (auto [axis, size] : llvm::enumerate(tensor.shape))
      if (port.shape[axis] == INGOT_DYNAMIC)
        givenSizes[port.dimensions[axis]] = size;
    given[index] = std::move(tensor);
  }
}

std::optional<size_t> Inputs::findMissing() const {
  for (auto [index, tensor] : llvm::enumerate(given))
    if (!tensor)
      return index;
  return std::nullopt;
}

std::vector<const Tensor *> Inputs::get() const {
  std::vector<const Tensor *> tensors;
  for (auto [read, made] : llvm::zip_equal(given, madeUp))
    if (const std::optional<Tensor> &tensor = read ? read : made)
      tensors.push_back(&*tensor);
  return tensors;
}

/// Returns whether `dimension` counts whole samples, which repeat the same
/// work. The rows of a plain matrix do not.
static bool countsSamples(const ingot_descriptor &model, int32_t dimension) {
  return llvm::any_of(
      ArrayRef(model.inputs, model.input_count), [&](const ingot_tensor *port) {
        return port->rank > 1 && port->dimensions[0] == dimension &&
               (port->rank > 2 || port->dimensions[1] >= 0);
      });
}

/// Returns whether `model` takes `sizes`, and then has something to compare.
static bool givesElements(const ingot_descriptor &model,
                          const runtime::Shape &sizes) {
  size_t axes = 1;
  for (int32_t i = 0; i < model.output_count; ++i)
    axes += model.outputs[i]->rank;
  runtime::Shape outputSizes(axes, 1);
  return model.output_shapes(sizes.data(), outputSizes.data()) == INGOT_OK &&
         !llvm::is_contained(outputSizes, 0);
}

std::vector<runtime::Shape>
Inputs::proposeSizes(const ingot_descriptor &model) const {
  std::vector<runtime::Shape> proposals;
  auto settle = [&](function_ref<int64_t(int32_t)> prefer) {
    runtime::Shape sizes = givenSizes;
    for (int32_t i : llvm::seq(model.dimension_count))
      if (sizes[i] < 0)
        sizes[i] = std::clamp(prefer(i), model.dimensions[i]->low,
                              model.dimensions[i]->high);
    return sizes;
  };
  for (int64_t length : kLengths) {
    for (int64_t samples : {2, 1}) {
      // One may be the sum of two others, as a mask spans past and new tokens.
      for (int32_t sum = -1; sum < model.dimension_count; ++sum) {
        runtime::Shape sizes = settle([&](int32_t i) {
          if (countsSamples(model, i))
            return samples;
          return i == sum ? 2 * length : length;
        });
        if (proposals.size() < kMaxProposals &&
            !llvm::is_contained(proposals, sizes) &&
            givesElements(model, sizes))
          proposals.push_back(sizes);
      }
    }
  }
  // The call will say what is wrong with these, if anything is.
  runtime::DimensionSizes plain(model);
  runtime::Shape sizes = settle([&](int32_t i) { return plain.get()[i]; });
  if (!llvm::is_contained(proposals, sizes))
    proposals.push_back(sizes);
  return proposals;
}

/// Fills `tensor` with integers below `limit`, or with any if that is 0. Of
/// bits, the first in each row is set, so that a mask hides no whole row. So is
/// a single one, which may say how often a loop runs.
static void makeUpIntegers(Tensor &tensor, uint64_t limit, uint32_t seed) {
  std::mt19937_64 random(seed);
  size_t bytes = tensor.type->bytes;
  size_t row = tensor.shape.empty() ? 1 : tensor.shape.back();
  for (size_t i = 0, count = tensor.countElements(); i < count; ++i) {
    uint64_t value = limit ? random() % limit : random();
    if (limit == 2 && i % row == 0 && (row > 1 || count == 1))
      value = 1;
    std::memcpy(tensor.buffer.data() + i * bytes, &value, bytes);
  }
}

static uint64_t chooseLimit(const runtime::ElementType &type,
                            std::optional<int64_t> indexLimit,
                            Inputs::Integers integers) {
  if (integers == Inputs::Integers::Zeros)
    return 1;
  if (integers == Inputs::Integers::Bits || type.code == INGOT_TYPE_BOOL)
    return 2;
  // Narrow integers are pixels or quantised reals, and wide ones mostly masks.
  if (type.bytes <= 2 && (!indexLimit || *indexLimit >> 8 * type.bytes != 0))
    return 0;
  return std::clamp<int64_t>(
      indexLimit.value_or(2), 1,
      llvm::maxIntN(static_cast<int64_t>(8 * type.bytes)));
}

void Inputs::makeUp(const ingot_descriptor &model, const runtime::Shape &sizes,
                    const IndexLimits &limits, Integers integers) {
  for (auto [index, tensor] : llvm::enumerate(madeUp)) {
    if (given[index])
      continue;
    const ingot_tensor &port = *model.inputs[index];
    runtime::Shape shape(port.shape, port.shape + port.rank);
    for (auto [axis, size] : llvm::enumerate(shape))
      if (size == INGOT_DYNAMIC)
        size = sizes[port.dimensions[axis]];
    Tensor made(runtime::ElementType::get(port.type), shape);
    auto seed = static_cast<uint32_t>(std::mt19937(index)());
    if (made.type->isFloat())
      made.makeUpElements(seed);
    else
      makeUpIntegers(made, chooseLimit(*made.type, limits[index], integers),
                     seed);
    tensor = std::move(made);
  }
}
