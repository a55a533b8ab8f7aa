//===- FixedPoint.h - LiteRT's integer arithmetic ---------------*- C++ -*-===//
//
// Quantised results depend on where each step rounds, so these round exactly
// where LiteRT's reference kernels do. A "fraction" is an i32 in units of
// 2^-31.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TFLITE_FIXEDPOINT_H
#define INGOT_LIB_TFLITE_FIXEDPOINT_H

#include "Quantization.h"

namespace mlir::ingot::from_tflite {

/// A factor of `fraction * 2^exponent`, where the fraction is from 1/2 to 1.
struct Multiplier {
  explicit Multiplier(double real);

  int32_t fraction = 0;
  int exponent = 0;
};

Scalar shiftLeft(Scalar x, Scalar bits);
Scalar shiftRight(Scalar x, Scalar bits);

/// Divides by `2^bits`, and rounds halves away from zero.
Scalar shiftRightRounding(Scalar x, Scalar bits);

/// Multiplies an i32 by `fraction` and rounds, then by `2^exponent` and rounds.
Scalar rescale(Scalar x, Scalar fraction, Scalar exponent);
Scalar rescale(Scalar x, Multiplier multiplier);
inline Scalar rescale(Scalar x, double real) {
  return rescale(x, Multiplier(real));
}

Scalar countLeadingZeros(Scalar x);

/// Returns the fraction `1 / x`, once shifts have put the positive i32 `x`
/// between 1 and 2.
Scalar buildReciprocal(Scalar x);

/// Returns the fraction and the exponent of `1 / sqrt(x)`.
std::pair<Scalar, Scalar> buildInverseRoot(Scalar x);

/// Returns, as a fraction, the exponential of `x * 2^-26`, which is not
/// positive.
int32_t computeExponential(int32_t x);

/// How often the product of a sum and its factor is rounded.
enum class Rounding : uint8_t { Once, Twice };

/// Multiplies `sums` by one factor, or by one for each index of their last
/// axis, and returns the nearest elements of `output` within `bounds`.
Tensor requantize(TensorBuilder &b, Tensor sums, ArrayRef<double> factors,
                  Rounding rounding, const Quantization &output, Bounds bounds);

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_FIXEDPOINT_H
