//===- DoubleWord.h - Sums of two floats ------------------------*- C++ -*-===//

#ifndef INGOT_LIB_MATH_DOUBLEWORD_H
#define INGOT_LIB_MATH_DOUBLEWORD_H

#include "Term.h"

#include <numbers>

namespace mlir::ingot::formula {

/// A number of about twice the precision of its type, as the sum `high + low`.
struct DoubleWord {
  Term high;
  Term low;
};

/// A constant to twice the precision of f64.
struct LongConstant {
  double high;
  double low;

  /// Returns two literals that are exact in the type of `x`.
  DoubleWord splitFor(Term x) const {
    double first = x.isF32() ? static_cast<float>(high) : high;
    return {first, high - first + low};
  }

  LongConstant operator-() const { return {-high, -low}; }
};

inline constexpr LongConstant kLn2 = {std::numbers::ln2,
                                      2.3190468138462996e-17};

inline DoubleWord exactProduct(Term a, Term b) {
  Term high = a * b;
  return {high, fma(a, b, -high)};
}

inline DoubleWord operator*(DoubleWord a, Term b) {
  auto [high, error] = exactProduct(a.high, b);
  return {high, fma(a.low, b, error)};
}

inline DoubleWord operator*(DoubleWord a, DoubleWord b) {
  auto [high, low] = a * b.high;
  return {high, fma(a.high, b.low, low)};
}

/// `a` must be zero or at least as large as `b`.
inline DoubleWord operator+(DoubleWord a, DoubleWord b) {
  Term high = a.high + b.high;
  return {high, (a.high - high) + b.high + a.low + b.low};
}

} // namespace mlir::ingot::formula

#endif // INGOT_LIB_MATH_DOUBLEWORD_H
