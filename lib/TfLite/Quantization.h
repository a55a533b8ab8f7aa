//===- Quantization.h - Integers that stand for reals -----------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_QUANTIZATION_H
#define INGOT_LIB_TFLITE_QUANTIZATION_H

#include "ModelFile.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot::from_tflite {

/// Builds a constant vector of floats or integers.
template <typename T>
Tensor buildVector(TensorBuilder &b, Type element,
                   const SmallVector<T> &items) {
  auto type = RankedTensorType::get(std::ssize(items), element);
  return {arith::ConstantOp::create(
              b, DenseElementsAttr::get(type, ArrayRef<T>(items))),
          element};
}

/// The interval that an activation keeps.
struct Bounds {
  double low = -kInfinity, high = kInfinity;

  /// Refuses an activation that is not a clamp.
  static Bounds of(schema::Activation activation);
};

/// An element `q` stands for `scale * (q - zeroPoint)`.
struct Quantization {
  static Quantization of(Builder &b, const schema::Tensor &tensor);

  /// Returns whether the tensor is quantised at all.
  explicit operator bool() const { return !scales.empty(); }

  /// These refuse a tensor that has several.
  float getScale() const;
  int32_t getZeroPoint() const;

  /// Returns the lowest and the highest element whose reals are in `bounds`.
  std::pair<int32_t, int32_t> getRange(Bounds bounds = {}) const;

  /// Returns `q - zeroPoint` as an i32.
  Scalar center(Scalar q) const;

  /// Undoes `center`, and saturates at `bounds`.
  Scalar saturate(Scalar centered, Bounds bounds = {}) const;

  /// Returns the scales and the zero points, ready to broadcast against `x`.
  Tensors alignWith(TensorBuilder &b, Tensor x) const;

  Tensor dequantize(TensorBuilder &b, Tensor x) const;
  Tensor quantize(TensorBuilder &b, Tensor x) const;

  Type element;
  SmallVector<float> scales;
  /// One, if they are all the same.
  SmallVector<int32_t> zeroPoints;
  int64_t axis = 0;
};

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_QUANTIZATION_H
