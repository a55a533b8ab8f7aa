//===- Quantization.cpp - Linear quantisation -----------------------------===//

#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Returns a scale or a zero point in a shape that broadcasts to `x`: it is one
/// for all, for each index along the axis, or for each block along it.
static Tensor spreadParameter(Node &node, TensorBuilder &b, Tensor x,
                              Tensor parameter) {
  if (!parameter || node.getInt("block_size", 0) == 0)
    return b.alignWith(parameter, x, node.getInt("axis", 1),
                       "a scale or zero point");
  int64_t block = node.getCount("block_size");
  int64_t axis = node.getAxis(x, 1);
  Shape shape = x.getShape();
  shape[axis] = b.sizes.divide(b.sizes.add(shape[axis], block - 1), block);
  parameter = b.expect(parameter, shape, "a scale or zero point");
  return b.generate(x.getShape(), parameter.element, [&](Scalars at) {
    SmallVector<Scalar> position(at);
    position[axis] = at[axis] / block;
    return b.read(parameter, position);
  });
}

/// Rounds a number of steps, adds the zero point, and saturates to `type`.
static Scalar quantizeSteps(Scalar steps, Scalar zero, Type type) {
  require(type.isInteger(8) || type.isInteger(16),
          "expected to quantise to integers of 8 or 16 bits");
  unsigned bits = type.getIntOrFloatBitWidth();
  double low = type.isUnsignedInteger() ? 0 : llvm::minIntN(bits);
  Scalar shifted = steps.apply("roundeven") + zero.to(steps.getType());
  // A NaN has no integer, and becomes the lowest.
  return minimum(select(shifted > low, shifted, low),
                 low + llvm::maxUIntN(bits));
}

static Tensor getZeroPoint(Node &node, TensorBuilder &b, size_t index,
                           Tensor x) {
  require(x.element.isInteger(8), "expected integers of 8 bits");
  return node.optional(index) ? node.input(index) : b.fill({}, x.element, 0);
}

/// A vector of parameters of a left operand has an entry for each row.
static Tensor alongRows(TensorBuilder &b, Tensor parameter) {
  if (product(parameter.getShape()) == 1)
    return b.reshape(parameter, {});
  return parameter.getRank() == 1 ? b.unsqueeze(parameter, 1) : parameter;
}

/// Quantises `sums` and their bias with the scales and zero point of a QLinear
/// op.
static Tensor requantize(Node &node, TensorBuilder &b, Tensor sums, Tensor bias,
                         Tensor lhsScale, Tensor rhsScale) {
  Type element = node.input(7).element;
  return b.map(element,
               {sums, bias, lhsScale, rhsScale, node.input(6), node.input(7)},
               [&](Scalars e) {
                 Scalar scale = e[2] * e[3] / e[4];
                 return quantizeSteps((e[0] + e[1]).to(scale.getType()) * scale,
                                      e[5], element);
               });
}

namespace mlir::ingot::from_onnx {

void lowerQuantizeLinear(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor scale = spreadParameter(node, b, x, node.input(1));
  Tensor zero = spreadParameter(node, b, x, node.optional(2));
  Type element = node.getType("output_dtype",
                              zero ? zero.element
                                   : b.getIntegerType(8, /*isSigned=*/false));
  Type precision = node.getType("precision", scale.isFloat() ? scale.element
                                                             : b.getF32Type());
  Type type = getComputeType(precision);
  node.set(b.map(element, {x, scale, zero}, [&](Scalars e) {
    Scalar steps = e[0].to(precision).to(type) / e[1].to(precision).to(type);
    return quantizeSteps(steps.to(precision).to(type), e[2], element);
  }));
}

void lowerDequantizeLinear(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  require(!x.isFloat(), "expected integers");
  Tensor scale = spreadParameter(node, b, x, node.input(1));
  node.set(b.map(node.getType("output_dtype", scale.element),
                 {x, scale, spreadParameter(node, b, x, node.optional(2))},
                 [&](Scalars e) {
                   Scalar steps =
                       e[0].to(b.getI32Type()) - e[2].to(b.getI32Type());
                   return steps.to(e[1].getType()) * e[1];
                 }));
}

void lowerDynamicQuantizeLinear(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Type byte = b.getIntegerType(8, /*isSigned=*/false);
  auto findBound = [&](Reduction kind) {
    return b.map(x.element, b.reshape(b.reduce(x, getAxesFrom(x, 0), kind), {}),
                 [&](Scalars e) { return combine(kind, e[0], 0); });
  };
  Tensor low = findBound(Reduction::Min);
  Tensor scale =
      b.map(x.element, {low, findBound(Reduction::Max)}, [](Scalars e) {
        return select(isEqual(e[0], e[1]), 1, (e[1] - e[0]) / 255);
      });
  Tensor zero = b.map(byte, {low, scale}, [&](Scalars e) {
    return quantizeSteps(-e[0] / e[1], b.constant(byte, 0), byte);
  });
  node.setAll(
      {b.map(byte, {x, scale, zero},
             [&](Scalars e) { return quantizeSteps(e[0] / e[1], e[2], byte); }),
       scale, zero});
}

void lowerMatMulInteger(Node &node, TensorBuilder &b) {
  Tensor lhs = node.input(0);
  Tensor rhs = node.input(1);
  node.set(b.matmul(lhs, rhs, alongRows(b, getZeroPoint(node, b, 2, lhs)),
                    getZeroPoint(node, b, 3, rhs)));
}

void lowerQLinearMatMul(Node &node, TensorBuilder &b) {
  Tensor lhs = node.input(0);
  Tensor rhs = node.input(3);
  Tensor sums = b.matmul(lhs, rhs, alongRows(b, getZeroPoint(node, b, 2, lhs)),
                         getZeroPoint(node, b, 5, rhs));
  Shape shape = sums.getShape();
  node.set(requantize(node, b, sums, {},
                      b.expand(alongRows(b, node.input(1)), shape),
                      b.expand(node.input(4), shape)));
}

void lowerConvInteger(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Tensor filters = node.input(1);
  node.set(convolve(b, image, filters, getFilterWindow(node, filters),
                    node.getCount("group", 1), getZeroPoint(node, b, 2, image),
                    getZeroPoint(node, b, 3, filters)));
}

void lowerQLinearConv(Node &node, TensorBuilder &b) {
  Tensor image = node.input(0);
  Tensor filters = node.input(3);
  Tensor sums =
      convolve(b, image, filters, getFilterWindow(node, filters),
               node.getCount("group", 1), getZeroPoint(node, b, 2, image),
               getZeroPoint(node, b, 5, filters));
  node.set(requantize(
      node, b, sums, b.alignWith(node.optional(8), sums, 1, "the bias"),
      b.reshape(node.input(1), {}),
      b.alignWith(node.input(4), sums, 1, "the filters' scale")));
}

} // namespace mlir::ingot::from_onnx
