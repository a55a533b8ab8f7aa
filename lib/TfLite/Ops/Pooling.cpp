//===- Pooling.cpp - Pooling ----------------------------------------------===//

#include "../Tosa.h"
#include "Window.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

static Window getPoolWindow(const schema::Pool2DOptions &options) {
  return {{options.height(), options.width()},
          {options.stride_h(), options.stride_w()},
          {1, 1},
          options.padding()};
}

/// Returns `finish` of the sum of `term` over each window, and of the number of
/// its elements that are no padding. TOSA's average rounds integers otherwise
/// than LiteRT, and cannot leave out padding of a dynamic amount.
static Tensor averageWindows(TensorBuilder &b, Tensor x, const Window &window,
                             function_ref<Scalar(Scalar)> term,
                             function_ref<Scalar(Scalar, Scalar)> finish) {
  Placement placement = window.place(b, x, 0);
  const Axes &pads = placement.pads;
  Tensor padded = b.pad(placement.image, {0, pads[0], pads[2], 0},
                        {0, pads[1], pads[3], 0}, 0);
  SmallVector<AffineExpr> loops = b.getLoops(6);
  Operand image{{padded.value,
                 {loops[0], loops[1] * window.strides[0] + loops[4],
                  loops[2] * window.strides[1] + loops[5], loops[3]}},
                x.element};
  Type type = x.isFloat() ? x.element : b.getI32Type();
  // A generic takes the extents of its loops from its operands.
  Operand extents{
      {buildEmpty(b, b.getLoc(), {window.sizes[0], window.sizes[1]}, type),
       b.getLoops(2, 4)},
      type};
  Shape shape = placement.positions;
  shape.push_back(x.getSize(3));
  Tensor sums = b.accumulate(shape, 2, Reduction::Sum, type, {image, extents},
                             [&](Scalars e) { return term(e[0]); });

  auto countAlong = [&](int64_t i) {
    if (!window.isSame)
      return b.getIndex(window.sizes[i]);
    Scalar begin = b.getLoopIndex(i + 1) * window.strides[i] -
                   b.getIndex(placement.low[i]);
    Scalar end = minimum(begin + window.sizes[i], b.getIndex(x.getSize(i + 1)));
    return end - maximum(begin, 0);
  };
  return b.accumulate(
      shape, 0, Reduction::Sum, x.element,
      Operand{{sums.value, b.getLoops(4)}, type}, [&](Scalars e) {
        Scalar rows = countAlong(0);
        return finish(e[0], (rows * countAlong(1)).to(b.getI32Type()).to(type));
      });
}

/// Sets the output to `x`, whose integers need no other scale.
static void setPooled(Node &node, TensorBuilder &b, Tensor x) {
  Bounds bounds =
      Bounds::of(node.getOptions<schema::Pool2DOptions>().activation());
  if (x.isFloat())
    return node.setReal(x, bounds);
  if (bounds.low == -kInfinity)
    return node.set(x);
  auto [low, high] = node.getOutputQuantization().getRange(bounds);
  node.set(
      buildClamp(b, x, {static_cast<double>(low), static_cast<double>(high)}));
}

namespace mlir::ingot::from_tflite {

void lowerMaxPool(Node &node, TensorBuilder &b) {
  Window window = getPoolWindow(node.getOptions<schema::Pool2DOptions>());
  Tensor x = node.isBytes() ? node.input(0) : node.real(0);
  Placement placement = window.place(b, x, -kInfinity);
  Shape shape = placement.positions;
  shape.push_back(x.getSize(3));
  auto op = tosa::MaxPool2dOp::create(
      b, getResultType(b, shape, x.element),
      placement.getOperand(b, window.strides), window.sizes, window.strides,
      placement.pads, tosa::NanPropagationMode::PROPAGATE);
  setPooled(node, b, adoptResult(b, op, x, shape, x.element));
}

void lowerAveragePool(Node &node, TensorBuilder &b) {
  Window window = getPoolWindow(node.getOptions<schema::Pool2DOptions>());
  Tensor x = node.input(0).isFloat() ? node.real(0) : node.input(0);
  setPooled(node, b,
            averageWindows(
                b, x, window, [](Scalar element) { return element; },
                [](Scalar sum, Scalar count) {
                  if (sum.isFloat())
                    return sum / count;
                  Scalar half = shiftRight(count, 1);
                  return select(sum > 0, sum + half, sum - half) / count;
                }));
}

void lowerL2Pool(Node &node, TensorBuilder &b) {
  Window window = getPoolWindow(node.getOptions<schema::Pool2DOptions>());
  setPooled(node, b,
            averageWindows(
                b, node.real(0), window,
                [](Scalar element) { return element * element; },
                [](Scalar sum, Scalar count) {
                  return (sum / count).apply("sqrt");
                }));
}

} // namespace mlir::ingot::from_tflite
