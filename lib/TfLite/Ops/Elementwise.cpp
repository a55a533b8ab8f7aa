//===- Elementwise.cpp - Ops on operands that broadcast -------------------===//

#include "../Node.h"
#include "../Tosa.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

namespace {
struct BinaryOp {
  StringLiteral name, tosaName;
  Scalar (*formula)(Scalar, Scalar);
};
} // namespace

static Scalar floorDivide(Scalar x, Scalar y) {
  if (x.isFloat())
    return (x / y).apply("floor");
  Scalar isRoundedUp = ~isEqual(x % y, 0) & ((x < 0) ^ (y < 0));
  return x / y - isRoundedUp.to(x.getType());
}

static Scalar shiftRightClamped(Scalar x, Scalar y) {
  return shiftRight(x, clamp(y, 0, x.getType().getIntOrFloatBitWidth() - 1));
}

static constexpr BinaryOp kBinaryOps[] = {
    {"ADD", "add", [](Scalar x, Scalar y) { return x + y; }},
    {"ATAN2", "", [](Scalar x, Scalar y) { return x.apply("atan2", y); }},
    {"BITWISE_XOR", "", [](Scalar x, Scalar y) { return x ^ y; }},
    {"DIV", "", [](Scalar x, Scalar y) { return x / y; }},
    {"EQUAL", "", isEqual},
    {"FLOOR_DIV", "", floorDivide},
    {"FLOOR_MOD", "", floorMod},
    {"GREATER", "", [](Scalar x, Scalar y) { return x > y; }},
    {"GREATER_EQUAL", "", [](Scalar x, Scalar y) { return x >= y; }},
    {"LESS", "", [](Scalar x, Scalar y) { return x < y; }},
    {"LESS_EQUAL", "", [](Scalar x, Scalar y) { return x <= y; }},
    {"LOGICAL_AND", "", [](Scalar x, Scalar y) { return x & y; }},
    {"LOGICAL_OR", "", [](Scalar x, Scalar y) { return x | y; }},
    {"MAXIMUM", "maximum", maximum},
    {"MINIMUM", "minimum", minimum},
    {"MUL", "mul", [](Scalar x, Scalar y) { return x * y; }},
    {"NOT_EQUAL", "", [](Scalar x, Scalar y) { return ~isEqual(x, y); }},
    {"POW", "pow", raiseTo},
    {"PRELU", "", [](Scalar x, Scalar y) { return select(x >= 0, x, x * y); }},
    {"RIGHT_SHIFT", "", shiftRightClamped},
    {"SQUARED_DIFFERENCE", "",
     [](Scalar x, Scalar y) {
       Scalar difference = x - y;
       return difference * difference;
     }},
    {"SUB", "sub", [](Scalar x, Scalar y) { return x - y; }}};

static const BinaryOp &getBinaryOp(StringRef name) {
  return *std::ranges::find(kBinaryOps, name, &BinaryOp::name);
}

static Tensor buildBinary(TensorBuilder &b, StringRef name, Tensor x,
                          Tensor y) {
  const BinaryOp &op = getBinaryOp(name);
  return buildElementwise(b, op.tosaName, {x, y},
                          [&](Scalars e) { return op.formula(e[0], e[1]); });
}

static Bounds getFusedBounds(const Node &node) {
  if (node.is("ADD"))
    return Bounds::of(node.getOptions<schema::AddOptions>().activation());
  if (node.is("SUB"))
    return Bounds::of(node.getOptions<schema::SubOptions>().activation());
  if (node.is("MUL"))
    return Bounds::of(node.getOptions<schema::MulOptions>().activation());
  if (node.is("DIV"))
    return Bounds::of(node.getOptions<schema::DivOptions>().activation());
  return {};
}

/// Returns the centered result for the centered bytes `x` and `y`.
static Scalar combineBytes(const Node &node, Scalar x, Scalar y) {
  float left = node.getQuantization(0).getScale();
  float right = node.getQuantization(1).getScale();
  float output = node.getOutputQuantization().getScale();
  if (node.is("MUL"))
    return rescale(x * y, left * right / output);
  if (node.is("PRELU"))
    return select(x < 0, rescale(x * y, left * right / output),
                  rescale(x, left / output));

  // Both operands go to one fine scale, at which the result just fits an i32.
  bool isSquared = node.is("SQUARED_DIFFERENCE");
  int bits = isSquared ? 7 : 20;
  double common = 2.0 * std::max(left, right);
  auto refine = [&](Scalar centered, double scale) {
    return scale / common == 0.5
               ? shiftLeft(centered, bits - 1)
               : rescale(shiftLeft(centered, bits), scale / common);
  };
  double step = std::ldexp(common, -bits);
  return rescale(
      getBinaryOp(node.getName()).formula(refine(x, left), refine(y, right)),
      (isSquared ? step * step : step) / output);
}

namespace mlir::ingot::from_tflite {

void lowerBinary(Node &node, TensorBuilder &b) {
  node.setReal(buildBinary(b, node.getName(), node.real(0), node.real(1)),
               getFusedBounds(node));
}

/// Lowers the ops that LiteRT has an integer kernel for.
void lowerArithmetic(Node &node, TensorBuilder &b) {
  if (!node.isBytes(0) || !node.isBytes(1))
    return lowerBinary(node, b);
  Quantization output = node.getOutputQuantization();
  node.set(
      b.map(output.element, {node.input(0), node.input(1)}, [&](Scalars e) {
        Scalar x = node.getQuantization(0).center(e[0]);
        Scalar y = node.getQuantization(1).center(e[1]);
        return output.saturate(combineBytes(node, x, y), getFusedBounds(node));
      }));
}

/// Quantised operands have the result's scale, so the integers will do.
void lowerExtreme(Node &node, TensorBuilder &b) {
  node.set(buildBinary(b, node.getName(), node.input(0), node.input(1)));
}

void lowerComparison(Node &node, TensorBuilder &b) {
  auto read = [&](Scalars e, size_t index) {
    Quantization input = node.getQuantization(index);
    if (!input || input.element.getIntOrFloatBitWidth() > 16)
      return e[index];
    return rescale(shiftLeft(input.center(e[index]), 8), input.getScale());
  };
  node.set(b.map(b.getI1Type(), {node.input(0), node.input(1)}, [&](Scalars e) {
    Scalar x = read(e, 0);
    return getBinaryOp(node.getName()).formula(x, read(e, 1));
  }));
}

void lowerAddN(Node &node, TensorBuilder &b) {
  Tensor sum = node.real(0);
  for (size_t index : llvm::seq<size_t>(1, node.getNumInputs()))
    sum = buildBinary(b, "ADD", sum, node.real(index));
  node.setReal(sum);
}

void lowerSelect(Node &node, TensorBuilder &b) {
  Tensor condition = node.input(0);
  Tensor x = node.input(1);
  // The first version takes a vector to choose whole rows.
  if (node.is("SELECT") && condition.getRank() == 1 && x.getRank() > 1)
    condition = b.alignWith(condition, x, 0, "the condition");
  node.set(b.map(x.element, {condition, x, node.input(2)},
                 [](Scalars e) { return select(e[0], e[1], e[2]); }));
}

} // namespace mlir::ingot::from_tflite
