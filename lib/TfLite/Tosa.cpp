//===- Tosa.cpp - TOSA ops on tensors of symbolic sizes -------------------===//

#include "Tosa.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// A vector of up to this many elements may be a shape that is being computed.
static constexpr int64_t kMaxShapeLength = 8;

RankedTensorType from_tflite::getResultType(TensorBuilder &b,
                                            ArrayRef<Extent> shape,
                                            Type element) {
  b.checkShape(shape);
  Axes sizes;
  for (const Extent &size : shape)
    sizes.push_back(size.getStatic().value_or(ShapedType::kDynamic));
  return RankedTensorType::get(sizes, getSignless(element));
}

Tensor from_tflite::adoptResult(TensorBuilder &b, Operation *op, Tensor input,
                                ArrayRef<Extent> shape, Type element) {
  if (input.element.isUnsignedInteger())
    op->setAttr("input_unsigned", b.getBoolAttr(true));
  return b.fromView(
      {op->getResult(0), {}, Shape(shape), getDenseStrides(shape)}, element);
}

Value from_tflite::buildSingleton(TensorBuilder &b, Type element,
                                  double number) {
  auto type = RankedTensorType::get(1, getSignless(element));
  Attribute value;
  if (isa<FloatType>(element))
    value = b.getFloatAttr(element, number);
  else
    value = b.getIntegerAttr(type.getElementType(),
                             APInt(type.getElementTypeBitWidth(),
                                   static_cast<int64_t>(number),
                                   !element.isUnsignedInteger()));
  return tosa::ConstOp::create(b, type, DenseElementsAttr::get(type, value));
}

/// The evaluator of shapes reads formulas and not TOSA, which also has no empty
/// tensors, and few ops on integers.
static bool suitsTosa(ArrayRef<Tensor> inputs) {
  auto mayBeShape = [](Tensor x) {
    std::optional<int64_t> count = product(x.getShape()).getStatic();
    return x.getRank() <= 1 && count && *count <= kMaxShapeLength;
  };
  return !llvm::all_of(inputs, mayBeShape) &&
         llvm::all_of(inputs, [](Tensor x) {
           return x.element.isF32() && product(x.getShape()) != 0;
         });
}

Tensor from_tflite::buildElementwise(TensorBuilder &b, StringRef name,
                                     ArrayRef<Tensor> inputs,
                                     TensorBuilder::Formula formula) {
  Type element = inputs.front().element;
  if (name.empty() || !suitsTosa(inputs))
    return b.map(element, inputs, formula);
  Shape shape;
  for (Tensor x : inputs)
    shape = b.broadcastShapes(shape, x.getShape());
  OperationState state(b.getLoc(), ("tosa." + name).str());
  for (Tensor x : inputs)
    state.addOperands(b.unsqueeze(x, llvm::to_vector(llvm::seq<int64_t>(
                                         std::ssize(shape) - x.getRank())))
                          .value);
  if (name == "mul")
    state.addOperands(buildSingleton(b, b.getI8Type(), 0));
  state.addTypes(getResultType(b, shape, element));
  return adoptResult(b, b.create(state), inputs.front(), shape, element);
}

Tensor from_tflite::buildClamp(TensorBuilder &b, Tensor x, Bounds bounds) {
  if (bounds.low == -kInfinity && bounds.high == kInfinity)
    return x;
  if (!suitsTosa(x))
    return b.map(x.element, x, [&](Scalars e) {
      return clamp(e[0], bounds.low, bounds.high);
    });
  Shape shape = x.getShape();
  auto op =
      tosa::ClampOp::create(b, getResultType(b, shape, x.element), x.value,
                            b.getFloatAttr(x.element, bounds.low),
                            b.getFloatAttr(x.element, bounds.high),
                            tosa::NanPropagationMode::PROPAGATE);
  return adoptResult(b, op, x, shape, x.element);
}

Tensor from_tflite::buildTable(TensorBuilder &b, Tensor x,
                               const Quantization &output,
                               function_ref<float(int32_t)> function) {
  require(output.element == x.element,
          "expected an input and an output of one type");
  if (product(x.getShape()) == 0)
    return x;
  auto [low, high] = output.getRange();
  // TOSA orders the entries as signed bytes.
  SmallVector<int8_t> entries;
  for (int32_t byte : llvm::seq(-128, 128)) {
    float result = function(byte < low ? byte + 256 : byte) +
                   static_cast<float>(output.getZeroPoint());
    entries.push_back(static_cast<int8_t>(
        static_cast<int32_t>(std::fmin(std::fmax(result, low), high))));
  }
  Shape shape = x.getShape();
  auto op =
      tosa::TableOp::create(b, getResultType(b, shape, x.element), x.value,
                            buildVector(b, b.getI8Type(), entries).value);
  return adoptResult(b, op, {x.value, b.getI8Type()}, shape, x.element);
}
