//===- Elementwise.cpp - Arithmetic, logic and casts ----------------------===//

#include "../Node.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

using Operator = Scalar (*)(Scalar, Scalar);

static Operator getOperator(StringRef name) {
  return llvm::StringSwitch<Operator>(name)
      .Cases({"Add", "Sum", "Mean"}, from_onnx::operator+)
      .Case("Sub", static_cast<Operator>(from_onnx::operator-))
      .Case("Mul", from_onnx::operator*)
      .Case("Div", from_onnx::operator/)
      .Case("Max", maximum)
      .Case("Min", minimum)
      .Cases({"And", "BitwiseAnd"}, from_onnx::operator&)
      .Cases({"Or", "BitwiseOr"}, from_onnx::operator|)
      .Cases({"Xor", "BitwiseXor"}, from_onnx::operator^)
      .Case("Equal", isEqual)
      .Case("Less", from_onnx::operator<)
      .Case("LessOrEqual", from_onnx::operator<=)
      .Case("Greater", from_onnx::operator>)
      .Case("GreaterOrEqual", from_onnx::operator>=);
}

namespace mlir::ingot::from_onnx {

/// Lowers an operator between two inputs, or between any number of them.
void lowerArithmetic(Node &node, TensorBuilder &b) {
  Operator apply = getOperator(node.getOpType());
  bool isVariadic =
      llvm::is_contained({"Sum", "Mean", "Max", "Min"}, node.getOpType());
  Type element = node.input(isVariadic ? 0 : 1).element;
  node.set(b.map(element, node.getInputs(), [&](Scalars e) {
    Scalar result = e.front();
    for (Scalar next : e.drop_front())
      result = apply(result, next);
    return node.is("Mean") ? result / e.size() : result;
  }));
}

void lowerComparison(Node &node, TensorBuilder &b) {
  Operator compare = getOperator(node.getOpType());
  node.set(b.map(b.getI1Type(), {node.input(0), node.input(1)},
                 [&](Scalars e) { return compare(e[0], e[1]); }));
}

void lowerMod(Node &node, TensorBuilder &b) {
  bool truncates = node.getFlag("fmod");
  node.set(b.map(node.input(0).element, {node.input(0), node.input(1)},
                 [&](Scalars e) {
                   return truncates ? e[0] % e[1] : floorMod(e[0], e[1]);
                 }));
}

void lowerPow(Node &node, TensorBuilder &b) {
  Tensor base = node.input(0);
  // Exporters write squares and cubes as powers.
  std::optional<double> exponent = b.matchConstant(node.input(1));
  node.set(b.map(base.element, {base, node.input(1)}, [&](Scalars e) {
    if (exponent == 2 || exponent == 3)
      return exponent == 2 ? e[0] * e[0] : e[0] * e[0] * e[0];
    return raiseTo(e[0], e[1]);
  }));
}

void lowerBitShift(Node &node, TensorBuilder &b) {
  require(node.find("direction"), "the attribute 'direction' is missing");
  bool isLeft = node.getChoice("direction", {"LEFT", "RIGHT"}) == "LEFT";
  Type element = node.input(0).element;
  node.set(b.map(element, {node.input(0), node.input(1)}, [&](Scalars e) {
    unsigned last = element.getIntOrFloatBitWidth() - 1;
    Scalar fits = (e[1] >= 0) & (e[1] <= last);
    Scalar amount = select(fits, e[1], last);
    Scalar shifted = isLeft
                         ? Scalar::combine(e[0], amount, "", "shli", "shli")
                         : Scalar::combine(e[0], amount, "", "shrsi", "shrui");
    return isLeft || e[0].isUnsigned() ? select(fits, shifted, 0) : shifted;
  }));
}

void lowerWhere(Node &node, TensorBuilder &b) {
  node.set(b.map(node.input(2).element, node.getInputs(),
                 [](Scalars e) { return select(e[0], e[1], e[2]); }));
}

void lowerIsNaN(Node &node, TensorBuilder &b) {
  node.set(b.map(b.getI1Type(), node.input(0),
                 [](Scalars e) { return isNaN(e[0]); }));
}

void lowerIsInf(Node &node, TensorBuilder &b) {
  node.set(b.map(b.getI1Type(), node.input(0), [&](Scalars e) {
    require(e[0].isFloat(), "expected floats");
    Scalar isAbove = isEqual(e[0], kInfinity);
    Scalar isBelow = isEqual(e[0], -kInfinity);
    return (isAbove & node.getFlag("detect_positive", true)) |
           (isBelow & node.getFlag("detect_negative", true));
  }));
}

void lowerCast(Node &node, TensorBuilder &b) {
  node.set(b.convert(node.input(0), node.is("Cast") ? node.getType("to", {})
                                                    : node.input(1).element));
}

void lowerBitCast(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Type target = node.getType("to", {});
  // A boolean is stored as a byte.
  if (x.element.isInteger(1))
    x = b.convert(x, b.getI8Type());
  Type stored = target.isInteger(1) ? b.getI8Type() : getSignless(target);
  require(x.element.getIntOrFloatBitWidth() == stored.getIntOrFloatBitWidth(),
          "expected types of one width");
  Value bits =
      b.buildMap(x.getShape(), stored, Access{x.value, b.getLoops(x.getRank())},
                 [&](ValueRange e) {
                   return b.createOrFold<arith::BitcastOp>(stored, e[0]);
                 });
  node.set(b.convert({bits, stored}, target));
}

void lowerIdentity(Node &node, TensorBuilder &) { node.set(node.input(0)); }

void lowerDropout(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  require(!node.optional(2) || b.matchConstant(node.input(2)) == 0 ||
              (node.optional(1) && b.matchConstant(node.input(1)) == 0),
          "training mode is random, and is not supported");
  node.setAll({x, b.fill(x.getShape(),
                         node.getOpset() < 10 ? x.element : b.getI1Type(), 1)});
}

} // namespace mlir::ingot::from_onnx
