//===- DimensionSizes.h - The dimensions of one call ------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_DIMENSIONSIZES_H
#define INGOT_RUNTIME_DIMENSIONSIZES_H

#include "ingot/Runtime/Tensor.h"

namespace mlir::ingot::runtime {

/// Collects the size of each dimension from the places that give one, and
/// throws if they disagree or a size is out of bounds. A `source` names such a
/// place in messages.
class DimensionSizes {
public:
  explicit DimensionSizes(const ingot_descriptor &model);

  void set(int32_t index, int64_t size, const std::string &source);

  /// Takes the dynamic sizes of the input `port` from its `shape`.
  void set(const ingot_tensor &port, const Shape &shape,
           const std::string &source);

  /// A size that nothing gave is as near to 1 as its bounds allow.
  const Shape &get() const { return sizes; }

private:
  const ingot_descriptor &model;
  Shape sizes;
  std::vector<std::string> sources;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_DIMENSIONSIZES_H
