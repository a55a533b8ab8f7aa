//===- GridSample.cpp - Sampling an image at given points -----------------===//

#include "Interpolation.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

namespace {
/// A pixel along one axis that a sample reads.
struct Tap {
  Scalar pixel, weight, isInside;
};
} // namespace

/// Returns the taps of a coordinate from -1 to 1, along an axis of `size`.
static SmallVector<Tap, 4> findTaps(Node &node, TensorBuilder &b,
                                    Scalar coordinate, Scalar size) {
  StringRef mode = node.getChoice(
      "mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"});
  StringRef padding =
      node.getChoice("padding_mode", {"zeros", "border", "reflection"});
  bool alignsCorners = node.getFlag("align_corners");
  Scalar length = size.to(coordinate.getType());
  Scalar position = alignsCorners ? (coordinate + 1) / 2 * (length - 1)
                                  : ((coordinate + 1) * length - 1) / 2;
  auto makeTap = [&](Scalar whole, Scalar weight) {
    Scalar pixel = toPixel(whole);
    if (padding == "reflection") {
      Scalar period = alignsCorners ? 2 * size - 2 : 2 * size;
      Scalar phase = floorMod(pixel, period);
      pixel = minimum(phase, period - phase - (alignsCorners ? 0 : 1));
    }
    Scalar clamped = clamp(pixel, 0, size - 1);
    return Tap{clamped, weight, isEqual(pixel, clamped) | (padding != "zeros")};
  };
  if (mode == "nearest")
    return {makeTap(position.apply("roundeven"),
                    b.constant(position.getType(), 1))};
  bool isCubic = mode.ends_with("cubic");
  SmallVector<Tap, 4> taps;
  for (int64_t offset : isCubic ? llvm::seq(-1, 3) : llvm::seq(0, 2)) {
    Scalar whole = position.apply("floor") + offset;
    taps.push_back(
        makeTap(whole, isCubic ? weighCubic(whole - position, kUsualCubicSlope)
                               : weighLinear(whole - position)));
  }
  return taps;
}

/// Interpolates along the axes that `position` does not have yet.
static Scalar sampleTaps(TensorBuilder &b, Tensor x,
                         SmallVector<Scalar> position,
                         ArrayRef<SmallVector<Tap, 4>> axes) {
  if (axes.empty())
    return b.read(x, position).to(getComputeType(x.element));
  std::optional<Scalar> sum;
  for (const Tap &tap : axes.front()) {
    position.push_back(tap.pixel);
    Scalar term = sampleTaps(b, x, position, axes.drop_front());
    position.pop_back();
    term = select(tap.isInside, term * tap.weight.to(term.getType()), 0);
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

namespace mlir::ingot::from_onnx {

void lowerGridSample(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor grid = node.input(1);
  int64_t rank = x.getRank() - 2;
  require(rank >= 1 && rank <= 3 && grid.getRank() == x.getRank(),
          "expected an image of one to three axes, and a grid of its rank");
  require(x.isFloat(), "only floats can be sampled");
  Shape shape = grid.getShape();
  shape.front() = x.getSize(0);
  shape.back() = rank;
  grid = b.expect(grid, shape, "the grid");
  shape.pop_back();
  shape.insert(shape.begin() + 1, x.getSize(1));
  for (int64_t axis : getAxesFrom(x, 2))
    b.requireAtLeast(x.getSize(axis), 1, "each size of the image");

  auto sample = [&](Scalars at) {
    SmallVector<Scalar> point{at[0]};
    llvm::append_range(point, at.drop_front(2));
    SmallVector<SmallVector<Tap, 4>, 3> axes;
    // A point has the coordinate of the innermost axis first.
    for (int64_t i : llvm::seq(rank)) {
      point.push_back(b.getIndex(rank - 1 - i));
      axes.push_back(findTaps(
          node, b, b.read(grid, point).to(getComputeType(grid.element)),
          b.getIndex(x.getSize(i + 2))));
      point.pop_back();
    }
    return sampleTaps(b, x, {at[0], at[1]}, axes);
  };
  node.set(b.generate(shape, x.element, sample, getMemoryOrder(x)));
}

void lowerAffineGrid(Node &node, TensorBuilder &b) {
  Shape shape = node.getSizes(1);
  int64_t rank = std::ssize(shape) - 2;
  require(rank == 2 || rank == 3, "expected a size of four or five entries");
  for (const Extent &size : shape)
    b.requireAtLeast(size, 0, "each size");
  Tensor theta = b.expect(node.input(0), {shape[0], rank, rank + 1}, "theta");
  shape.erase(shape.begin() + 1);
  shape.push_back(rank);
  Type type = getComputeType(theta.element);
  node.set(b.generate(shape, theta.element, [&](Scalars at) {
    auto readTheta = [&](int64_t column) {
      return b.read(theta, {at.front(), at.back(), b.getIndex(column)})
          .to(type);
    };
    Scalar sum = readTheta(rank);
    for (int64_t column : llvm::seq(rank)) {
      Scalar index = at[rank - column].to(type);
      Scalar size = b.getIndex(shape[rank - column]).to(type);
      Scalar coordinate = node.getFlag("align_corners")
                              ? 2 * index / maximum(size - 1, 1)
                              : (2 * index + 1) / size;
      sum = sum + readTheta(column) * (coordinate - 1);
    }
    return sum;
  }));
}

} // namespace mlir::ingot::from_onnx
