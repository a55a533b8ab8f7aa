//===- Window.cpp - Windows that slide over an image ----------------------===//

#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

FailureOr<Shape> Window::getPositions(TosaBuilder &b, Value image) const {
  Shape shape = getShape(image);
  Shape positions{shape.front()};
  for (size_t i : llvm::seq(sizes.size())) {
    const Extent &size = shape[i + 1];
    int64_t span = (sizes[i] - 1) * dilations[i] + 1;
    int64_t slack = padding[2 * i] + padding[2 * i + 1] - span + strides[i];
    if (failed(b.sizes.requireAtLeast(
            size, -slack, "the input's size along axis " + Twine(i + 1))))
      return failure();
    positions.push_back(b.sizes.divide(b.sizes.add(size, slack), strides[i]));
  }
  return positions;
}

Access Window::read(TosaBuilder &b, Value image, Value scalar,
                    size_t firstWindowLoop, AffineExpr channel) const {
  SmallVector<int64_t> amounts{0, 0};
  llvm::append_range(amounts, padding);
  amounts.append({0, 0});

  SmallVector<AffineExpr> indices{b.getAffineDimExpr(0)};
  for (size_t i : llvm::seq(sizes.size()))
    indices.push_back(b.getAffineDimExpr(i + 1) * strides[i] +
                      b.getAffineDimExpr(firstWindowLoop + i) * dilations[i]);
  indices.push_back(channel);
  return {b.buildPad(image, amounts, scalar), indices};
}
