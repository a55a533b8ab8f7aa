//===- DimensionSizes.cpp - The dimensions of one call --------------------===//

#include "ingot/Runtime/DimensionSizes.h"

#include "ingot/Runtime/Error.h"

#include <algorithm>

using namespace mlir::ingot::runtime;

DimensionSizes::DimensionSizes(const ingot_descriptor &model)
    : model(model), sources(model.dimension_count) {
  for (int32_t i = 0; i < model.dimension_count; ++i) {
    const ingot_dimension &dimension = *model.dimensions[i];
    int64_t stored = model.version >= 3 ? dimension.stored : -1;
    sizes.push_back(
        std::clamp(stored < 0 ? 1 : stored, dimension.low, dimension.high));
  }
}

void DimensionSizes::set(int32_t index, int64_t size,
                         const std::string &source) {
  const ingot_dimension &dimension = *model.dimensions[index];
  auto refuse = [&](const std::string &expected) {
    throw Error(source + ": the dimension '" + dimension.name + "' is " +
                std::to_string(size) + " here, but " + expected);
  };
  if (!sources[index].empty() && sizes[index] != size)
    refuse(std::to_string(sizes[index]) + " in " + sources[index]);
  if (size < dimension.low)
    refuse("must be at least " + std::to_string(dimension.low));
  if (size > dimension.high)
    refuse("must be at most " + std::to_string(dimension.high));
  sizes[index] = size;
  sources[index] = source;
}

void DimensionSizes::set(const ingot_tensor &port, const Shape &shape,
                         const std::string &source) {
  for (int32_t axis = 0; axis < port.rank; ++axis)
    if (port.shape[axis] == INGOT_DYNAMIC)
      set(port.dimensions[axis], shape[axis], source);
}
