//===- Slicing.cpp - Ops that cut and pad ---------------------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Returns the index in an axis of `size` that a position outside it reads.
static Scalar foldPosition(Scalar position, Scalar size, StringRef mode) {
  if (mode == "edge")
    return clamp(position, 0, size - 1);
  if (mode == "wrap")
    return floorMod(position, size);
  Scalar period = 2 * (size - 1);
  Scalar phase = magnitude(position) % period;
  return minimum(phase, period - phase);
}

namespace mlir::ingot::from_onnx {

void lowerSlice(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  std::optional<Shape> starts = node.getMoved("starts", 1, 10);
  std::optional<Shape> ends = node.getMoved("ends", 2, 10);
  require(starts && ends, "its starts or ends are missing");
  int64_t count = std::ssize(*starts);
  Axes axes = normalizeAxes(
      node.getMovedAxes(3, 10).value_or(llvm::to_vector(llvm::seq(count))),
      x.getRank());
  Axes steps = node.optional(4) ? node.getConstants(4) : Axes(count, 1);
  require(llvm::all_equal(
              {starts->size(), ends->size(), axes.size(), steps.size()}),
          "expected as many starts as ends, axes and steps");
  for (int64_t i : llvm::seq(count))
    x = sliceAxis(b, x, axes[i], (*starts)[i], (*ends)[i], steps[i],
                  EarlyStart::FirstElement);
  node.set(x);
}

void lowerSplit(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, 0);
  Extent size = x.getSize(axis);
  auto count = static_cast<int64_t>(node.getNumOutputs());
  require(count > 0 && node.getInt("num_outputs", count) == count,
          "expected as many outputs as parts");
  Shape parts = node.getMoved("split", 1, 13).value_or(Shape());
  if (parts.empty()) {
    Extent each = size.divide(count).value_or(
        b.sizes.divide(b.sizes.add(size, count - 1), count));
    parts.assign(count - 1, each);
    parts.push_back(b.sizes.subtract(size, each * (count - 1)));
  }
  require(std::ssize(parts) == count, "expected a size for each output");
  Shape starts{0};
  for (const Extent &part : parts) {
    b.requireAtLeast(part, 0, "the size of each part");
    b.checkShape(part);
    starts.push_back(b.sizes.add(starts.back(), part));
  }
  b.unify(size, starts.back(), "the input's size and the sum of the parts");
  for (int64_t i : llvm::seq(count))
    node.set(i, b.slice(x, axis, starts[i], parts[i]));
}

void lowerPad(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape amounts = node.getMoved("pads", 1, 11).value_or(Shape());
  Axes axes = normalizeAxes(
      node.getMovedAxes(3, 18).value_or(getAxesFrom(x, 0)), x.getRank());
  require(amounts.size() == 2 * axes.size(), "expected two pads for each axis");
  Shape low(x.getRank(), 0);
  Shape high(x.getRank(), 0);
  for (auto [i, axis] : llvm::enumerate(axes)) {
    low[axis] = amounts[i];
    high[axis] = amounts[axes.size() + i];
  }

  StringRef mode =
      node.getChoice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode == "constant")
    return node.set(b.pad(x, low, high,
                          node.hasElements(2) ? b.readOnly(node.input(2))
                                              : node.getFloat("value", 0)));
  x = b.crop(x, low, high);
  Shape shape = x.getShape();
  for (auto [size, before, after] : llvm::zip(shape, low, high)) {
    if (before != 0 || after != 0)
      b.requireAtLeast(size, 1, "the size of a padded axis");
    size = b.sizes.add(size, b.sizes.add(before, after));
  }
  auto readPadded = [&](Scalars at) {
    SmallVector<Scalar> position(at);
    for (int64_t axis : axes)
      if (low[axis] != 0 || high[axis] != 0)
        position[axis] = foldPosition(at[axis] - b.getIndex(low[axis]),
                                      b.getIndex(x.getSize(axis)), mode);
    return b.read(x, position);
  };
  node.set(b.generate(shape, x.element, readPadded, getMemoryOrder(x)));
}

void lowerCenterCropPad(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape sizes = node.getSizes(1);
  Axes axes = node.find("axes")
                  ? normalizeAxes(node.getInts("axes"), x.getRank())
                  : getAxesFrom(x, 0);
  require(sizes.size() == axes.size(), "expected a size for each axis");
  Shape low(x.getRank(), 0);
  Shape high(x.getRank(), 0);
  for (auto [axis, size] : llvm::zip(axes, sizes)) {
    Extent growth = b.sizes.subtract(size, x.getSize(axis));
    low[axis] = b.sizes.divide(growth, 2);
    high[axis] = b.sizes.subtract(growth, low[axis]);
  }
  node.set(b.pad(x, low, high, 0));
}

} // namespace mlir::ingot::from_onnx
