//===- QLinear.cpp - ONNX Runtime's quantised ops -------------------------===//
//
// Each is a standard op between dequantisations and a quantisation, and is
// lowered as that. Later passes find the products of bytes in it, as they do in
// a graph that spells those steps out.
//
//===----------------------------------------------------------------------===//

#include "../OpTable.h"
#include "Quantization.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// The standard operator set that these ops follow.
static constexpr int64_t kPlainOpset = 13;

/// Returns the reals of `x`. A vector of parameters runs along `axis`, and
/// those with more axes broadcast.
static Tensor dequantizeAlong(TensorBuilder &b, Tensor x, Tensor scale,
                              Tensor zero, int64_t axis) {
  auto align = [&](Tensor parameter, StringRef what) -> Tensor {
    if (parameter && parameter.getRank() > 1 &&
        product(parameter.getShape()) != 1)
      return parameter;
    return b.alignWith(parameter, x, axis, what);
  };
  return dequantize(b,
                    {x, align(scale, "a scale"), align(zero, "a zero point")},
                    b.getF32Type());
}

static Tensor getOnlyParameter(const Node &node, TensorBuilder &b,
                               size_t index) {
  if (!node.optional(index))
    return {};
  require(product(node.input(index).getShape()) == 1,
          "expected input " + Twine(index) + " to have one element");
  return b.reshape(node.input(index), {});
}

/// Returns the reals of the input `index`, which its scale and zero point
/// follow.
static Tensor dequantizeInput(const Node &node, TensorBuilder &b,
                              size_t index) {
  return dequantizeAlong(b, node.input(index), node.input(index + 1),
                         getOnlyParameter(node, b, index + 2), 0);
}

/// Quantises `x` by the input `scale` and the zero point after it.
static Tensor quantizeResult(const Node &node, TensorBuilder &b, Tensor x,
                             size_t scale, Type element) {
  require(static_cast<bool>(node.optional(scale)),
          "the scale of its result is missing");
  Tensor zero = getOnlyParameter(node, b, scale + 1);
  return quantize(b, x, getOnlyParameter(node, b, scale), zero,
                  zero ? zero.element : element, b.getF32Type());
}

/// Lowers the standard op `name` on `inputs`, with the attributes of `node`.
static Tensor lowerAsStandard(const Node &node, TensorBuilder &b,
                              StringRef name, const Tensors &inputs) {
  proto::Node message = node.getMessage();
  message.opType = name;
  message.domain = "";
  message.outputs.resize(1);
  int64_t opset =
      std::clamp<int64_t>(node.getInt("opset", kPlainOpset), 11, kPlainOpset);
  Node plain(message, opset, inputs, node.getScope(), b);
  findOp(message, opset)->lower(plain, b);
  return plain.getOutputs().front();
}

/// Returns `lhs` times the bytes that are input 1, plus the input `bias`.
static Tensor multiplyByBytes(const Node &node, TensorBuilder &b, Tensor lhs,
                              Tensor scale, size_t zero, size_t bias) {
  Tensor sums = b.matmul(
      lhs, dequantizeAlong(b, node.input(1), scale, node.optional(zero), -1));
  if (!node.optional(bias))
    return sums;
  return b.map(sums.element,
               {sums, b.alignWith(node.input(bias), sums, -1, "the bias")},
               [](Scalars e) { return e[0] + e[1]; });
}

namespace mlir::ingot::from_onnx {

void lowerQLinearOp(Node &node, TensorBuilder &b) {
  StringRef name = node.getOpType();
  name.consume_front("QLinear");
  // A concatenation has the parameters of its result first, and not last.
  bool isConcat = name == "Concat";
  size_t first = isConcat ? 2 : 0;
  size_t count = 1;
  Tensors inputs;
  if (name == "Where")
    inputs.push_back(node.input(first++));
  if (isConcat)
    count = std::max<size_t>(node.getNumInputs() / 3, 1);
  else if (name == "Add" || name == "Mul" || name == "Where")
    count = 2;
  for (size_t index : llvm::seq(count))
    inputs.push_back(dequantizeInput(node, b, first + 3 * index));

  Axes order = getAxesFrom(inputs.back(), 0);
  bool hasChannelsLast = node.getFlag("channels_last") && order.size() > 2;
  if (hasChannelsLast) {
    order = getChannelsLast(std::ssize(order));
    inputs.back() = b.untranspose(inputs.back(), order);
  }
  Tensor result = lowerAsStandard(node, b, name, inputs);
  if (hasChannelsLast)
    result = b.transpose(result, order);
  node.set(quantizeResult(node, b, result, isConcat ? 0 : first + 3 * count,
                          node.input(first).element));
}

void lowerQGemm(Node &node, TensorBuilder &b) {
  Tensors inputs{dequantizeInput(node, b, 0),
                 dequantizeAlong(b, node.input(3), node.input(4),
                                 node.optional(5),
                                 node.getFlag("transB") ? 0 : 1)};
  // The bias is in the steps of the scaled product.
  if (node.optional(6))
    inputs.push_back(b.map(b.getF32Type(),
                           {node.input(6), node.input(1), node.input(4)},
                           [&](Scalars e) {
                             return e[0].to(b.getF32Type()) *
                                    (e[1] * e[2] * node.getFloat("alpha", 1));
                           }));
  Tensor result = lowerAsStandard(node, b, "Gemm", inputs);
  node.set(node.optional(7)
               ? quantizeResult(node, b, result, 7, node.input(0).element)
               : result);
}

void lowerMatMulIntegerToFloat(Node &node, TensorBuilder &b) {
  // ONNX Runtime's fusion may give the scales in either order. Both broadcast
  // to the result, so their shapes tell which is for its rows.
  Tensor ofRows = node.input(2);
  Tensor ofColumns = node.input(3);
  auto variesAlong = [](Tensor scale, int64_t fromEnd) {
    return scale.getRank() >= fromEnd &&
           scale.getSize(scale.getRank() - fromEnd) != 1;
  };
  if (variesAlong(ofRows, 1) || variesAlong(ofColumns, 2))
    std::swap(ofRows, ofColumns);
  require(!variesAlong(ofRows, 1) && !variesAlong(ofColumns, 2),
          "expected one scale for the rows and one for the columns");
  Tensor lhs = dequantizeAlong(b, node.input(0), ofRows, node.optional(4), -2);
  node.set(multiplyByBytes(node, b, lhs, ofColumns, 5, 6));
}

void lowerDynamicQuantizeMatMul(Node &node, TensorBuilder &b) {
  Tensor lhs =
      dequantize(b, quantizeDynamically(b, node.input(0)), b.getF32Type());
  node.set(multiplyByBytes(node, b, lhs, node.input(2), 3, 4));
}

} // namespace mlir::ingot::from_onnx
