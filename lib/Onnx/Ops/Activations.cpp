//===- Activations.cpp - Functions of one element -------------------------===//

#include "Activations.h"

#include "../Node.h"
#include "ingot/Lowering/Gelu.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

Scalar from_onnx::sigmoid(Scalar x) { return 1 / (1 + (-x).apply("exp")); }

static Scalar softplus(Scalar x) {
  return maximum(x, 0) + (-magnitude(x)).apply("exp").apply("log1p");
}

static Scalar elu(Scalar x, Coefficients c) {
  return select(x < 0, c.alpha * x.apply("expm1"), x);
}

static Scalar hardSigmoid(Scalar x, Coefficients c) {
  return clamp(c.alpha * x + c.beta, 0, 1);
}

static Scalar shrink(Scalar x, Coefficients c) {
  Scalar real = x.isFloat() ? x : x.to(x.getBuilder().getF64Type());
  return select(real < -c.alpha, real + c.beta,
                select(real > c.alpha, real - c.beta, 0));
}

static constexpr Activation kActivations[] = {
    {"Abs", [](Scalar x, Coefficients) { return magnitude(x); }},
    {"Affine",
     [](Scalar x, Coefficients c) { return c.alpha * x + c.beta; },
     "alpha",
     "beta",
     {1, 0}},
    {"BitwiseNot", [](Scalar x, Coefficients) { return ~x; }},
    {"Celu",
     [](Scalar x, Coefficients c) {
       return maximum(x, 0) +
              minimum(c.alpha * (x / c.alpha).apply("expm1"), 0);
     },
     "alpha",
     "",
     {1}},
    {"Elu", elu, "alpha", "", {1}},
    {"HardSigmoid", hardSigmoid, "alpha", "beta", {0.2F, 0.5}},
    {"HardSwish",
     [](Scalar x, Coefficients) { return x * hardSigmoid(x, {1.0 / 6, 0.5}); }},
    {"LeakyRelu",
     [](Scalar x, Coefficients c) { return select(x < 0, c.alpha * x, x); },
     "alpha",
     "",
     {0.01F}},
    {"Mish",
     [](Scalar x, Coefficients) { return x * softplus(x).apply("tanh"); }},
    {"Neg", [](Scalar x, Coefficients) { return -x; }},
    {"Not", [](Scalar x, Coefficients) { return ~x; }},
    {"QuickGelu",
     [](Scalar x, Coefficients c) { return x * sigmoid(c.alpha * x); },
     "alpha",
     "",
     {1.702F}},
    {"Reciprocal", [](Scalar x, Coefficients) { return 1 / x; }},
    {"Relu", [](Scalar x, Coefficients) { return maximum(x, 0); }},
    {"Round", [](Scalar x, Coefficients) { return x.apply("roundeven"); }},
    {"ScaledTanh",
     [](Scalar x, Coefficients c) {
       return c.alpha * (c.beta * x).apply("tanh");
     },
     "alpha",
     "beta",
     {1, 1}},
    {"Selu",
     [](Scalar x, Coefficients c) { return c.beta * elu(x, c); },
     "alpha",
     "gamma",
     {1.67326319217681884765625, 1.05070102214813232421875}},
    {"Shrink", shrink, "lambd", "bias", {0.5, 0}},
    {"Sigmoid", [](Scalar x, Coefficients) { return sigmoid(x); }},
    {"Sign",
     [](Scalar x, Coefficients) {
       return select(x > 0, 1, select(x < 0, -1, x));
     }},
    {"Softplus", [](Scalar x, Coefficients) { return softplus(x); }},
    {"Softsign", [](Scalar x, Coefficients) { return x / (1 + magnitude(x)); }},
    {"Swish",
     [](Scalar x, Coefficients c) { return x * sigmoid(c.alpha * x); },
     "alpha",
     "",
     {1}},
    {"Tanh", [](Scalar x, Coefficients) { return x.apply("tanh"); }},
    {"ThresholdedRelu",
     [](Scalar x, Coefficients c) { return select(x > c.alpha, x, 0); },
     "alpha",
     "",
     {1}},
};

const Activation *from_onnx::findActivation(StringRef name) {
  for (const Activation &activation : kActivations)
    if (name.equals_insensitive(activation.name))
      return &activation;
  return nullptr;
}

namespace mlir::ingot::from_onnx {

void lowerActivation(Node &node, TensorBuilder &b) {
  const Activation &f = *findActivation(node.getOpType());
  Coefficients c{node.getFloat(f.alpha, f.defaults.alpha),
                 node.getFloat(f.beta, f.defaults.beta)};
  Tensor x = node.input(0);
  node.set(b.map(x.element, x, [&](Scalars e) { return f.apply(e[0], c); }));
}

/// Lowers an op that the math dialect has under the same name.
void lowerMath(Node &node, TensorBuilder &b) {
  std::string name = node.getOpType().lower();
  Tensor x = node.input(0);
  node.set(b.map(x.element, x, [&](Scalars e) { return e[0].apply(name); }));
}

/// Lowers Gelu and its fusions: with a bias before it, or as the gate of GeGLU.
void lowerGelu(Node &node, TensorBuilder &b) {
  bool isApproximate =
      node.is("FastGelu") ||
      node.getChoice("approximate", {"none", "tanh"}) == "tanh";
  Tensor x = node.input(0);
  Tensor other = node.is("GeGLU") ? b.expect(node.input(1), x.getShape(), "B")
                                  : node.optional(1);
  node.set(b.map(x.element, {x, other}, [&](Scalars e) {
    if (node.is("GeGLU"))
      return gelu(e[0], isApproximate) * e[1];
    return gelu(other ? e[0] + e[1] : e[0], isApproximate);
  }));
}

void lowerSwiGLU(Node &node, TensorBuilder &b) {
  double alpha = node.getFloat("alpha", 1);
  Tensor gate = node.input(0);
  Tensor value = b.expect(node.input(1), gate.getShape(), "B");
  node.set(b.map(gate.element, {gate, value}, [&](Scalars e) {
    return e[0] * sigmoid(alpha * e[0]) * e[1];
  }));
}

void lowerPRelu(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor slope = b.expand(node.input(1), x.getShape());
  node.set(b.map(x.element, {x, slope}, [](Scalars e) {
    return select(e[0] < 0, e[0] * e[1], e[0]);
  }));
}

void lowerClip(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  if (node.getOpset() < 11) {
    double largest = std::numeric_limits<float>::max();
    node.set(b.map(x.element, x, [&](Scalars e) {
      return clamp(e[0], node.getFloat("min", -largest),
                   node.getFloat("max", largest));
    }));
    return;
  }
  require(!node.find("min") && !node.find("max"),
          "its bounds are inputs from opset 11 on");
  Tensors inputs{x};
  for (size_t bound : {1, 2})
    inputs.push_back(node.optional(bound) ? b.reshape(node.input(bound), {})
                                          : Tensor());
  node.set(b.map(x.element, inputs, [&](Scalars e) {
    Scalar raised = inputs[1] ? maximum(e[0], e[1]) : e[0];
    return inputs[2] ? minimum(raised, e[2]) : raised;
  }));
}

} // namespace mlir::ingot::from_onnx
