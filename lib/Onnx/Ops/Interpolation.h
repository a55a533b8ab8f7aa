//===- Interpolation.h - Weights of neighbouring pixels ---------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_INTERPOLATION_H
#define INGOT_LIB_ONNX_OPS_INTERPOLATION_H

#include "../Builder.h"

namespace mlir::ingot::from_onnx {

/// Returns the weight of a pixel at `distance` in a linear interpolation.
inline Scalar weighLinear(Scalar distance) {
  return maximum(1 - magnitude(distance), 0);
}

/// The same for Keys's cubic, whose slope at distance one is `a`.
inline Scalar weighCubic(Scalar distance, double a) {
  Scalar x = magnitude(distance);
  Scalar inner = ((a + 2) * x - (a + 3)) * x * x + 1;
  Scalar outer = (((x - 5) * x + 8) * x - 4) * a;
  return select(x <= 1, inner, select(x < 2, outer, 0));
}

/// The slope that ONNX takes unless it is told another.
inline constexpr double kUsualCubicSlope = -0.75;

/// Returns a whole number as an index. One that is NaN, or is beyond any image,
/// stays outside any image.
inline Scalar toPixel(Scalar whole) {
  constexpr double kFar = 1 << 30;
  return minimum(select(whole > -kFar, whole, -kFar), kFar)
      .to(whole.getBuilder().getIndexType());
}

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_INTERPOLATION_H
