//===- Fourier.cpp - Fourier transforms, as matrix products ---------------===//

#include "../Node.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Transforms the last axis but one of `x`, whose last holds a real part and
/// perhaps an imaginary one. The sums are in f64, since their terms cancel.
static Tensor transformRows(TensorBuilder &b, Tensor x, const Extent &length,
                            bool isInverse, bool isOneSided) {
  int64_t parts = x.getStaticSize(-1);
  require(x.isFloat() && (parts == 1 || parts == 2),
          "expected floats, with one or two along the last axis");
  b.requireAtLeast(length, 1, "the length");
  Extent half = b.sizes.add(b.sizes.divide(length, 2), 1);
  bool isToReal = isInverse && isOneSided;
  Extent terms = b.sizes.min(x.getSize(-2), isToReal ? half : length);
  Shape results{isOneSided && !isInverse ? half : length, isToReal ? 1 : 2};

  Type f64 = b.getF64Type();
  Tensor matrix =
      b.generate({terms, parts, results[0], results[1]}, f64, [&](Scalars at) {
        Scalar n = b.getIndex(length);
        Scalar angle =
            (at[0] * at[2] % n).to(f64) / n.to(f64) *
            (isInverse ? 2 * std::numbers::pi : -2 * std::numbers::pi);
        Scalar sine = angle.apply("sin");
        Scalar entry = select(isEqual(at[1], at[3]), angle.apply("cos"),
                              select(isEqual(at[1], 0), sine, -sine));
        // A term of a half spectrum also stands for its mirror image.
        if (isToReal)
          entry = select(isEqual(at[0], 0) | isEqual(2 * at[0], n), entry,
                         2 * entry);
        return isInverse ? entry / n.to(f64) : entry;
      });
  Shape shape = x.getShape();
  shape.pop_back();
  shape.back() = terms * parts;
  Tensor rows = b.reshape(b.convert(b.slice(x, -2, 0, terms), f64), shape);
  Tensor sums =
      b.matmul(rows, b.reshape(matrix, {terms * parts, product(results)}));
  shape.pop_back();
  shape.append(results);
  return b.convert(b.reshape(sums, shape), x.element);
}

namespace mlir::ingot::from_onnx {

void lowerDFT(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.optional(2)
                     ? normalizeAxis(node.getConstant(2), x.getRank())
                     : node.getAxis(x, node.getOpset() < 20 ? 1 : -2);
  require(axis < x.getRank() - 1, "the last axis holds the parts of a number");
  bool isInverse = node.getFlag("inverse");
  bool isOneSided = node.getFlag("onesided");
  Extent length = node.optional(1) ? node.getSize(1) : x.getSize(axis);
  if (!node.optional(1) && isInverse && isOneSided)
    length = b.sizes.add(length, -1) * 2;
  Axes order = getAxesFrom(x, 0);
  std::swap(order[axis], order.end()[-2]);
  node.set(b.transpose(
      transformRows(b, b.transpose(x, order), length, isInverse, isOneSided),
      order));
}

void lowerSTFT(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  // PyTorch leaves out the last axis of a real signal, and ONNX Runtime lets
  // it.
  if (x.getRank() == 2)
    x = b.unsqueeze(x, 2);
  require(x.getRank() == 3, "expected a signal of rank 2 or 3");
  Extent step = node.getSize(1);
  Extent length = node.optional(3) ? node.getSize(3) : node.input(2).getSize(0);
  b.requireAtLeast(step, 1, "the step");
  b.requireAtLeast(length, 1, "the length of a frame");
  b.checkShape({step, x.getSize(1), x.getSize(2)});
  Extent slack = b.sizes.subtract(x.getSize(1), length);
  b.requireAtLeast(slack, 0, "the length of the signal, less that of a frame,");
  View view = View::of(x.value);
  view.sizes[1] = length;
  view = view.broadcast(1, b.sizes.add(b.sizes.divide(slack, step), 1));
  view.strides[1] = view.strides[2] * step;
  Tensor frames = b.fromView(view, x.element);
  if (node.optional(2))
    frames =
        b.map(x.element,
              {frames, b.alignWith(node.input(2), frames, 2, "the window")},
              [](Scalars e) { return e[0] * e[1]; });
  node.set(transformRows(b, frames, length, /*isInverse=*/false,
                         node.getFlag("onesided", true)));
}

} // namespace mlir::ingot::from_onnx
