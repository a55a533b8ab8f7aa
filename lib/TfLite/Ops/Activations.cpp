//===- Activations.cpp - Functions of one element -------------------------===//

#include "../Node.h"
#include "../Tosa.h"
#include "ingot/Lowering/Gelu.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

namespace {
struct UnaryOp {
  StringLiteral name, tosaName;
  Scalar (*formula)(Scalar);
  /// What LiteRT fills a table with for bytes, if it does.
  float (*tabulated)(float) = nullptr;
};
} // namespace

static constexpr UnaryOp kUnaryOps[] = {
    {"ABS", "abs", magnitude},
    {"CEIL", "ceil", [](Scalar x) { return x.apply("ceil"); }},
    {"COS", "cos", [](Scalar x) { return x.apply("cos"); }},
    {"ELU", "", [](Scalar x) { return select(x < 0, x.apply("expm1"), x); },
     [](float x) { return x < 0 ? std::expm1(x) : x; }},
    {"EXP", "exp", [](Scalar x) { return x.apply("exp"); },
     [](float x) { return std::exp(x); }},
    {"FLOOR", "floor", [](Scalar x) { return x.apply("floor"); }},
    {"HARD_SWISH", "",
     [](Scalar x) { return x * clamp(x + 3, 0, 6) * (1.0 / 6); }},
    {"LOG", "log", [](Scalar x) { return x.apply("log"); },
     [](float x) { return std::log(x); }},
    {"LOGICAL_NOT", "", [](Scalar x) { return ~x; }},
    {"LOGISTIC", "sigmoid",
     [](Scalar x) { return 1 / (1 + (-x).apply("exp")); },
     [](float x) { return 1 / (1 + std::exp(-x)); }},
    {"NEG", "", [](Scalar x) { return -x; }},
    {"ROUND", "", [](Scalar x) { return x.apply("roundeven"); }},
    {"RSQRT", "rsqrt", [](Scalar x) { return x.apply("rsqrt"); }},
    {"SIGN", "",
     [](Scalar x) {
       return (x > 0).to(x.getType()) - (x < 0).to(x.getType());
     }},
    {"SIN", "sin", [](Scalar x) { return x.apply("sin"); }},
    {"SQRT", "", [](Scalar x) { return x.apply("sqrt"); }},
    {"SQUARE", "", [](Scalar x) { return x * x; }},
    {"TANH", "tanh", [](Scalar x) { return x.apply("tanh"); },
     [](float x) { return std::tanh(x); }}};

static void tabulate(Node &node, TensorBuilder &b, float (*function)(float)) {
  Quantization input = node.getQuantization(0);
  Quantization output = node.getOutputQuantization();
  float inverse = 1 / output.getScale();
  node.set(buildTable(b, node.input(0), output, [&](int32_t q) {
    float real =
        input.getScale() * static_cast<float>(q - input.getZeroPoint());
    return std::round(function(real) * inverse);
  }));
}

/// Sets the output of `node` to `formula` of its input, both without their zero
/// points. The formula also gets the two scales.
static void mapCentered(Node &node, TensorBuilder &b, Bounds bounds,
                        function_ref<Scalar(Scalar, float, float)> formula) {
  Quantization input = node.getQuantization(0);
  Quantization output = node.getOutputQuantization();
  node.set(b.map(output.element, node.input(0), [&](Scalars e) {
    return output.saturate(
        formula(input.center(e[0]), input.getScale(), output.getScale()),
        bounds);
  }));
}

/// Computes in 16 bits the product of `x` and of a ramp from 0 to 1.
static Scalar buildHardSwish(Scalar x, float inputScale, float outputScale) {
  constexpr int kBits = 15;
  auto saturate = [](Scalar y) { return clamp(y, INT16_MIN, INT16_MAX); };
  auto multiply = [](Scalar y, Multiplier multiplier) {
    int64_t fraction = (int64_t{multiplier.fraction} + (1 << kBits)) >> 16;
    return shiftRight(y * std::min<int64_t>(fraction, INT16_MAX) + (1 << 14),
                      kBits);
  };
  x = x * 128;
  Multiplier toOutput(inputScale / 128 / outputScale);
  Multiplier toRamp(inputScale / 128 / (3.0F / (1 << kBits)));
  require(toOutput.exponent <= 0 && toRamp.exponent <= 16,
          "the scale of its input is too large");
  Scalar ramp = x;
  if (toRamp.exponent > 0)
    ramp = saturate(
        multiply(saturate(shiftLeft(x, toRamp.exponent - 1)), toRamp) * 2);
  else
    ramp = shiftRightRounding(multiply(x, toRamp), -toRamp.exponent);
  ramp = shiftRight(ramp + (1 << kBits), 1);
  return shiftRightRounding(ramp * multiply(x, toOutput) / (1 << kBits),
                            -toOutput.exponent);
}

static Scalar buildRsqrt(Scalar x, float inputScale, float outputScale) {
  constexpr int kBits = 20;
  auto [fraction, exponent] = buildInverseRoot(x);
  Scalar one = Scalar::constant(x.getBuilder(), x.getType(), 1);
  Multiplier multiplier(1.0 / (std::sqrt(inputScale) * outputScale));
  Scalar root =
      rescale(rescale(one, fraction, exponent + kBits), multiplier.fraction,
              std::max(multiplier.exponent - kBits, -31));
  return select(x > 0, root, UINT8_MAX);
}

namespace mlir::ingot::from_tflite {

void lowerUnary(Node &node, TensorBuilder &b) {
  const UnaryOp &op =
      *std::ranges::find(kUnaryOps, node.getName(), &UnaryOp::name);
  if (node.isBytes() && op.tabulated)
    return tabulate(node, b, op.tabulated);
  if (node.isBytes() && node.is("HARD_SWISH"))
    return mapCentered(node, b, {}, buildHardSwish);
  if (node.isBytes() && node.is("RSQRT"))
    return mapCentered(node, b, {}, buildRsqrt);
  if (node.isBytes() && node.is("ABS"))
    return mapCentered(node, b, {}, [](Scalar x, float from, float to) {
      return rescale(magnitude(x), from / to);
    });
  node.setReal(buildElementwise(b, op.tosaName, node.real(0),
                                [&](Scalars e) { return op.formula(e[0]); }));
}

void lowerRelu(Node &node, TensorBuilder &b) {
  Bounds bounds = llvm::StringSwitch<Bounds>(node.getName())
                      .Case("RELU6", {0, 6})
                      .Case("RELU_0_TO_1", {0, 1})
                      .Case("RELU_N1_TO_1", {-1, 1})
                      .Default({0, kInfinity});
  if (!node.isBytes())
    return node.setReal(node.real(0), bounds);
  mapCentered(node, b, bounds, [](Scalar x, float from, float to) {
    return rescale(x, from / to);
  });
}

void lowerLeakyRelu(Node &node, TensorBuilder &b) {
  float alpha = node.getOptions<schema::LeakyReluOptions>().alpha();
  if (node.isBytes())
    return mapCentered(node, b, {}, [&](Scalar x, float from, float to) {
      return select(x < 0, rescale(x, from * alpha / to),
                    rescale(x, from / to));
    });
  Tensor x = node.real(0);
  node.setReal(b.map(x.element, x, [&](Scalars e) {
    return select(e[0] > 0, e[0], e[0] * alpha);
  }));
}

void lowerGelu(Node &node, TensorBuilder &b) {
  bool isApproximate = node.getOptions<schema::GeluOptions>().approximate();
  if (node.isBytes() && isApproximate)
    return tabulate(node, b, [](float x) {
      constexpr auto kSlope =
          static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
      return 0.5F * x * (1 + std::tanh(kSlope * (x + 0.044715F * (x * x * x))));
    });
  if (node.isBytes())
    return tabulate(node, b, [](float x) {
      return 0.5F * x * std::erfc(x * (-std::numbers::sqrt2_v<float> / 2));
    });
  Tensor x = node.real(0);
  node.setReal(b.map(x.element, x,
                     [&](Scalars e) { return gelu(e[0], isApproximate); }));
}

/// Rounds to the steps of a range that has been moved to have a step at zero.
void lowerFakeQuant(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::FakeQuantOptions>();
  require(!options.is_narrow() && options.bits() >= 2 && options.bits() <= 16 &&
              options.min() < options.max(),
          "expected a range that is neither empty nor narrow, of 2 to 16 bits");
  auto top = static_cast<float>((1 << options.bits()) - 1);
  float scale = (options.max() - options.min()) / top;
  float zero = std::round(std::clamp(-options.min() / scale, 0.0F, top));
  float low = -zero * scale;
  Tensor x = node.real(0);
  node.setReal(b.map(x.element, x, [&](Scalars e) {
    Scalar above = clamp(e[0], low, (top - zero) * scale) - low;
    return (above * (1 / scale)).apply("round") * scale + low;
  }));
}

/// A float saturates at the ends of an integer type, and NaN is the largest.
void lowerCast(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Type type = node.getOutputType();
  if (!x.isFloat() || !type.isInteger() || type.isInteger(1))
    return node.set(b.convert(x, type));
  bool isSigned = !type.isUnsignedInteger();
  int bits = static_cast<int>(type.getIntOrFloatBitWidth());
  double end = std::ldexp(1, isSigned ? bits - 1 : bits);
  node.set(b.map(type, x, [&](Scalars e) {
    Scalar fits = e[0] < end;
    return select(fits, maximum(e[0], isSigned ? -end : 0).to(type), kInfinity);
  }));
}

void lowerDequantize(Node &node, TensorBuilder &b) {
  node.setReal(node.real(0));
}

void lowerQuantize(Node &node, TensorBuilder &b) {
  Quantization input = node.getQuantization(0);
  if (input.scales.size() != 1 ||
      node.getOutputQuantization().scales.size() != 1)
    return node.setReal(node.real(0));
  mapCentered(node, b, {}, [](Scalar x, double from, double to) {
    return rescale(x, from / to);
  });
}

} // namespace mlir::ingot::from_tflite
