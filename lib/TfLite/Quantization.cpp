//===- Quantization.cpp - Integers that stand for reals -------------------===//

#include "Quantization.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

Bounds Bounds::of(schema::Activation activation) {
  switch (activation) {
  case schema::Activation::NONE:
    return {};
  case schema::Activation::RELU:
    return {0, kInfinity};
  case schema::Activation::RELU_N1_TO_1:
    return {-1, 1};
  case schema::Activation::RELU6:
    return {0, 6};
  default:
    refuse("the fused activation " + Twine(static_cast<int>(activation)) +
           " is not supported");
  }
}

static std::pair<int64_t, int64_t> getLimits(Type element) {
  unsigned bits = std::min(element.getIntOrFloatBitWidth(), 32U);
  if (element.isUnsignedInteger())
    return {0, std::min<int64_t>(llvm::maxUIntN(bits), llvm::maxIntN(32))};
  return {llvm::minIntN(bits), llvm::maxIntN(bits)};
}

Quantization Quantization::of(Builder &b, const schema::Tensor &tensor) {
  Quantization result{getElementType(b, tensor)};
  const schema::Quantization *stored = tensor.quantization();
  if (!stored || !result.element.isInteger() || result.element.isInteger(1))
    return result;
  auto check = [&](bool condition, StringRef fault) {
    require(condition, "the tensor '" + getText(tensor.name()) + "' " + fault);
  };
  check(stored->details_type() == 0,
        "is quantised by blocks or in a custom way, which is not supported");
  SmallVector<float> scales = getNumbers(stored->scales());
  // Old converters give plain integers a scale of zero.
  if (scales.empty() || (scales.size() == 1 && scales.front() == 0))
    return result;
  for (float scale : scales)
    check(std::isfinite(scale) && scale >= 0,
          "has a scale that is negative or not finite");

  Axes zeroPoints = getNumbers(stored->zero_points());
  if (llvm::all_equal(zeroPoints))
    zeroPoints.resize(1);
  check(zeroPoints.size() == 1 || zeroPoints.size() == scales.size(),
        "has different numbers of scales and zero points");
  auto [low, high] = getLimits(result.element);
  for (int64_t zeroPoint : zeroPoints) {
    check(zeroPoint >= low && zeroPoint <= high,
          "has a zero point that its type cannot hold");
    result.zeroPoints.push_back(static_cast<int32_t>(zeroPoint));
  }
  if (scales.size() > 1) {
    // The bias of a depthwise convolution may name the axis of its weights.
    Axes shape = getNumbers(tensor.shape());
    result.axis = shape.size() == 1 ? 0 : stored->axis();
    check(result.axis >= 0 && result.axis < std::ssize(shape) &&
              shape[result.axis] == std::ssize(scales),
          "does not have one scale for each channel");
  }
  result.scales = std::move(scales);
  return result;
}

float Quantization::getScale() const {
  require(scales.size() == 1,
          "expected a tensor to have one scale, found " + Twine(scales.size()));
  return scales.front();
}

int32_t Quantization::getZeroPoint() const {
  require(zeroPoints.size() == 1,
          "expected a tensor to have one zero point, found " +
              Twine(zeroPoints.size()));
  return zeroPoints.front();
}

std::pair<int32_t, int32_t> Quantization::getRange(Bounds bounds) const {
  auto [low, high] = getLimits(element);
  auto toElement = [&](double real) {
    double steps = std::round(static_cast<float>(real) / getScale());
    return static_cast<int32_t>(std::clamp(steps + getZeroPoint(),
                                           static_cast<double>(low),
                                           static_cast<double>(high)));
  };
  return {toElement(bounds.low), toElement(bounds.high)};
}

Scalar Quantization::center(Scalar q) const {
  return q.to(q.getBuilder().getI32Type()) - getZeroPoint();
}

Scalar Quantization::saturate(Scalar centered, Bounds bounds) const {
  auto [low, high] = getRange(bounds);
  return clamp(centered + getZeroPoint(), low, high);
}

Tensors Quantization::alignWith(TensorBuilder &b, Tensor x) const {
  require(!scales.empty(), "expected a quantised tensor");
  return {b.alignWith(buildVector(b, b.getF32Type(), scales), x, axis,
                      "the scales"),
          b.alignWith(buildVector(b, b.getI32Type(), zeroPoints), x, axis,
                      "the zero points")};
}

Tensor Quantization::dequantize(TensorBuilder &b, Tensor x) const {
  Tensors parameters = alignWith(b, x);
  Type real = b.getF32Type();
  // A bias may have 64 bits.
  Type wide = element.isInteger(64) ? element : b.getI32Type();
  return b.map(real, {x, parameters[0], parameters[1]}, [&](Scalars e) {
    return (e[0].to(wide) - e[2].to(wide)).to(real) * e[1];
  });
}

Tensor Quantization::quantize(TensorBuilder &b, Tensor x) const {
  require(x.isFloat(), "expected floats to quantise");
  Tensors parameters = alignWith(b, x);
  Type real = b.getF32Type();
  auto [low, high] = getLimits(element);
  // The largest i32 is no float.
  auto top = static_cast<double>(high - (high >> 24));
  auto bottom = static_cast<double>(low);
  return b.map(element, {x, parameters[0], parameters[1]}, [&](Scalars e) {
    Scalar steps = (e[0].to(real) / e[1]).apply("round") + e[2].to(real);
    // NaN becomes the lowest element.
    steps = select(steps > bottom, steps, bottom);
    return select(steps < top, steps, top).to(b.getI32Type());
  });
}
