//===- Products.cpp - Sums of products ------------------------------------===//

#include "Products.h"

#include "../Tosa.h"
#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

Factors::Factors(Tensor input, Tensor weights, Tensor bias)
    : input(input), weights(weights), bias(bias) {
  require(input.element.isF32() && weights.element.isF32(),
          "expected floats or quantised integers");
}

Factors::Factors(const Node &node, size_t input, size_t weights, size_t bias)
    : inputQuantization(node.getQuantization(input)),
      weightQuantization(node.getQuantization(weights)) {
  if (!node.isBytes(input) || !weightQuantization ||
      weightQuantization.element != inputQuantization.element ||
      weightQuantization.zeroPoints.size() > 1 ||
      !node.getOutputQuantization()) {
    *this = Factors(node.real(input), node.realWeights(weights, input),
                    node.optionalReal(bias));
    return;
  }
  this->input = node.input(input);
  this->weights = node.input(weights);
  if (node.has(bias))
    this->bias = node.input(bias);
  inputZero = inputQuantization.getZeroPoint();
  weightZero = weightQuantization.getZeroPoint();
}

Tensor
Factors::convolve(TensorBuilder &b, StringRef name, Value image,
                  ArrayRef<Extent> shape,
                  ArrayRef<std::pair<StringRef, Axes>> attributes) const {
  require(product(input.getShape()) != 0 && product(weights.getShape()) != 0,
          "expected operands that are not empty");
  Type sum = isBytes() ? Type(b.getI32Type()) : b.getF32Type();
  require(!bias || bias.element == sum, "its bias has the wrong type");
  Value terms = bias && product(bias.getShape()) != 0
                    ? b.reshape(bias, shape.back()).value
                    : buildSingleton(b, sum, 0);
  OperationState state(b.getLoc(), ("tosa." + name).str());
  state.addOperands({image, weights.value, terms,
                     buildSingleton(b, input.element, inputZero),
                     buildSingleton(b, weights.element, weightZero)});
  state.addTypes(getResultType(b, shape, sum));
  state.addAttribute("acc_type", TypeAttr::get(sum));
  for (const auto &[key, values] : attributes)
    state.addAttribute(key, b.getDenseI64ArrayAttr(values));
  return adoptResult(b, b.create(state), input, shape, sum);
}

Tensor Factors::applyLinear(TensorBuilder &b) const {
  require(weights.getRank() == 2, "expected a matrix of weights");
  Shape shape = input.getShape();
  require(!shape.empty(), "cannot multiply a scalar");
  b.unify(shape.back(), weights.getSize(1),
          "the lengths of a row of the input and of the weights");
  shape.back() = weights.getSize(0);
  // TOSA's matmul has no bias, and its convolution only static weights.
  if (!product(weights.getShape()).isStatic()) {
    require(!isBytes(), "expected quantised weights of a static shape");
    Tensor sums = b.matmul(input, b.transpose(weights, {1, 0}));
    return b.map(sums.element, {sums, bias},
                 [](Scalars e) { return e[0] + e[1]; });
  }
  Extent rows = product(ArrayRef(shape).drop_back());
  Factors pixels = *this;
  pixels.weights = b.unsqueeze(weights, {1, 2});
  Tensor image = b.reshape(input, {rows, 1, 1, weights.getSize(1)});
  return b.reshape(pixels.convolve(b, "conv2d", image.value,
                                   {rows, 1, 1, shape.back()},
                                   {{"pad", Axes(4, 0)},
                                    {"stride", Axes(2, 1)},
                                    {"dilation", Axes(2, 1)}}),
                   shape);
}

void Factors::finish(Node &node, TensorBuilder &b, Tensor sums,
                     schema::Activation activation, Rounding rounding) const {
  if (!isBytes())
    return node.setReal(sums, Bounds::of(activation));
  Quantization output = node.getOutputQuantization();
  float inputScale = inputQuantization.getScale();
  // The kernels that know only one scale multiply the two in f32.
  bool isNarrow =
      rounding == Rounding::Twice &&
      (input.element.isUnsignedInteger() || node.is("BATCH_MATMUL"));
  SmallVector<double> factors;
  for (float scale : weightQuantization.scales)
    factors.push_back(
        (isNarrow ? inputScale * scale : double{inputScale} * scale) /
        output.getScale());
  node.set(
      requantize(b, sums, factors, rounding, output, Bounds::of(activation)));
}

/// Returns `x` with its last two axes exchanged, if `isAdjoint`.
static Tensor orientMatrices(TensorBuilder &b, Tensor x, bool isAdjoint) {
  require(x.getRank() >= 2, "expected operands of rank 2 or more");
  Axes order = getAxesFrom(x, 0);
  if (isAdjoint)
    std::swap(order.back(), order.end()[-2]);
  return b.transpose(x, order);
}

namespace mlir::ingot::from_tflite {

void lowerFullyConnected(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::FullyConnectedOptions>();
  require(options.weights_format() == 0, "shuffled weights are not supported");
  Factors factors(node, 0, 1, 2);
  require(!factors.isBytes() || factors.weightQuantization.axis == 0,
          "expected a scale for each row of the weights");
  if (!options.keep_num_dims())
    factors.input =
        reshapeInferring(b, factors.input, {-1, factors.weights.getSize(1)});
  factors.finish(node, b, factors.applyLinear(b), options.activation(),
                 Rounding::Once);
}

/// TOSA's matmul has one batch axis, and merging those of a view would copy it.
void lowerBatchMatMul(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::BatchMatMulOptions>();
  // For an i32 result, LiteRT reads neither scales nor zero points.
  if (node.getOutputType().isInteger(32)) {
    Tensor lhs = orientMatrices(b, node.input(0), options.adjoint_lhs());
    Tensor rhs = orientMatrices(b, node.input(1), options.adjoint_rhs());
    Tensor zero = b.fill({}, lhs.element, 0);
    return node.set(b.matmul(lhs, rhs, zero, zero));
  }
  Factors factors(node, 0, 1, 2);
  Tensor lhs = orientMatrices(b, factors.input, options.adjoint_lhs());
  Tensor rhs = orientMatrices(b, factors.weights, options.adjoint_rhs());
  Tensor lhsZero;
  Tensor rhsZero;
  if (factors.isBytes()) {
    const Quantization &right = factors.weightQuantization;
    require(right.scales.size() == 1 ||
                right.axis == rhs.getRank() - (options.adjoint_rhs() ? 2 : 1),
            "expected a scale for each column of the result");
    lhsZero = b.fill({}, lhs.element, factors.inputZero);
    rhsZero = b.fill({}, rhs.element, factors.weightZero);
  }
  factors.finish(node, b, b.matmul(lhs, rhs, lhsZero, rhsZero),
                 schema::Activation::NONE);
}

} // namespace mlir::ingot::from_tflite
