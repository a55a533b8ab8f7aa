//===- Generators.cpp - Constants, shapes and ranges ----------------------===//

#include "../Scope.h"
#include "ingot/Lowering/Indices.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Builds a vector of sizes, in a form that the evaluator reads back.
static Tensor buildSizes(TensorBuilder &b, ArrayRef<Extent> sizes) {
  Type i64 = b.getI64Type();
  SmallVector<Scalar> values;
  for (const Extent &size : sizes)
    values.push_back(b.getIndex(size));
  return b.generate(Extent(std::ssize(sizes)), i64, [&](Scalars at) {
    Scalar result = b.constant(i64, 0);
    for (auto [index, value] : llvm::enumerate(values))
      result = select(isEqual(at[0], index), value.to(i64), result);
    return result;
  });
}

namespace mlir::ingot::from_onnx {

void lowerConstant(Node &node, TensorBuilder &b) {
  if (const proto::Attribute *value = node.find("value")) {
    require(value->tensor != nullptr, "expected its value to be a tensor");
    return node.set(node.getScope().import.constants.build(b, *value->tensor));
  }
  for (StringRef name :
       {"value_int", "value_ints", "value_float", "value_floats"}) {
    const proto::Attribute *list = node.find(name);
    if (!list)
      continue;
    SmallVector<Attribute> elements;
    bool isFloat = name.contains("float");
    if (isFloat)
      for (double number : list->floats)
        elements.push_back(b.getF32FloatAttr(static_cast<float>(number)));
    else
      for (int64_t number : list->ints)
        elements.push_back(b.getI64IntegerAttr(number));
    Type element = isFloat ? Type(b.getF32Type()) : b.getI64Type();
    Tensor vector = b.fill(Extent(std::ssize(elements)), element, 0);
    if (!elements.empty())
      vector.value = arith::ConstantOp::create(
          b, DenseElementsAttr::get(cast<ShapedType>(vector.value.getType()),
                                    elements));
    return node.set(name.ends_with("s") ? vector : b.reshape(vector, {}));
  }
  refuse("it has no value");
}

void lowerConstantOfShape(Node &node, TensorBuilder &b) {
  Shape shape = node.getSizes(0);
  for (const Extent &size : shape)
    b.requireAtLeast(size, 0, "each size");
  const proto::Attribute *value = node.find("value");
  require(!value || value->tensor, "expected its value to be a tensor");
  node.set(
      b.fill(shape, value ? b.readOnly(node.getScope().import.constants.build(
                                b, *value->tensor))
                          : b.constant(b.getF32Type(), 0)));
}

void lowerShape(Node &node, TensorBuilder &b) {
  Shape shape = node.input(0).getShape();
  int64_t rank = std::ssize(shape);
  auto getBound = [&](StringRef name, int64_t fallback) {
    int64_t axis = node.getInt(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t start = getBound("start", 0);
  int64_t end = std::max(start, getBound("end", rank));
  node.set(buildSizes(b, ArrayRef(shape).slice(start, end - start)));
}

void lowerSize(Node &node, TensorBuilder &b) {
  node.set(b.reshape(buildSizes(b, product(node.input(0).getShape())), {}));
}

void lowerRange(Node &node, TensorBuilder &b) {
  node.set(buildRange(b, node.input(0), node.input(1), node.input(2)));
}

void lowerEyeLike(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  require(x.getRank() == 2, "expected a matrix");
  node.set(b.generate(
      x.getShape(), node.getType("dtype", x.element),
      [&](Scalars at) { return isEqual(at[1] - at[0], node.getInt("k", 0)); }));
}

void lowerTrilu(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor diagonals = b.generate({x.getSize(-2), x.getSize(-1)}, b.getI64Type(),
                                [](Scalars at) { return at[1] - at[0]; });
  Tensor k = node.optional(1) ? b.reshape(node.input(1), {}) : Tensor();
  bool isUpper = node.getFlag("upper", true);
  Tensor kept = b.map(b.getI1Type(), {diagonals, k}, [&](Scalars e) {
    return isUpper ? e[0] >= e[1] : e[0] <= e[1];
  });
  node.set(b.map(x.element, {x, kept},
                 [](Scalars e) { return select(e[1], e[0], 0); }));
}

void lowerOneHot(Node &node, TensorBuilder &b) {
  Tensor indices = b.convert(node.input(0), b.getI64Type());
  int64_t axis = normalizeAxis(node.getInt("axis", -1), indices.getRank() + 1);
  Extent depth = node.getSize(1);
  b.requireAtLeast(depth, 0, "the depth");
  Tensor values = b.expect(node.input(2), Extent(2), "the values");
  Shape shape(indices.getRank() + 1 - axis, 1);
  shape.front() = depth;
  Tensor classes =
      b.generate(shape, b.getI64Type(), [](Scalars at) { return at[0]; });
  node.set(b.map(values.element,
                 {b.unsqueeze(indices, axis), classes, b.pick(values, 0, 1),
                  b.pick(values, 0, 0)},
                 [&](Scalars e) {
                   Scalar index = e[0];
                   if (node.getOpset() >= 11)
                     index = b.wrapIndex(index, depth).to(b.getI64Type());
                   return select(isEqual(index, e[1]), e[2], e[3]);
                 }));
}

/// Lowers the Hann, Hamming and Blackman windows, which are sums of cosines.
void lowerCosineWindow(Node &node, TensorBuilder &b) {
  std::array<double, 3> weights{0.5, 0.5, 0};
  if (node.is("BlackmanWindow"))
    weights = {0.42, 0.5, 0.08};
  else if (node.is("HammingWindow") && node.getOpset() < 29)
    weights = {25.0 / 46, 21.0 / 46, 0};
  else if (node.is("HammingWindow"))
    weights = {node.getFloat("alpha", 0.54F), node.getFloat("beta", 0.46F), 0};
  Extent size = node.getSize(0);
  b.requireAtLeast(size, 0, "the size");
  Type f64 = b.getF64Type();
  node.set(b.generate(
      size, node.getType("output_datatype", b.getF32Type()), [&](Scalars at) {
        Scalar period =
            b.getIndex(size) - (node.getFlag("periodic", true) ? 0 : 1);
        Scalar angle = at[0].to(f64) * (2 * std::numbers::pi) / period.to(f64);
        return weights[0] - weights[1] * angle.apply("cos") +
               weights[2] * (2 * angle).apply("cos");
      }));
}

} // namespace mlir::ingot::from_onnx
