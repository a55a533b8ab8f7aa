//===- Sigmoidal.cpp - tanh, erf and erfc ---------------------------------===//

#include "Coefficients.h"
#include "Functions.h"

namespace mlir::ingot::formula {

/// Evaluates x P(x^2) / Q(x^2). `limit` is the first argument that gives
/// exactly 1, so the result saturates there and never exceeds it.
static Term saturatingRational(Term x, ArrayRef<double> p, ArrayRef<double> q,
                               double limit) {
  x = clamp(x, -limit, limit);
  Term square = x * x;
  Term numerator = x * polynomial(square, p);
  return numerator / polynomial(square, q);
}

Term tanh(Term x) {
  if (x.isF32())
    return saturatingRational(x, kTanhNumeratorF32, kTanhDenominatorF32,
                              kTanhLimitF32);
  Term e = expm1(atMost(abs(x), 20) * 2);
  return copySign(e / (e + 2), x);
}

static Term erfcOfNonnegative(Term a) {
  // From here on the result is zero even in f64.
  a = atMost(a, 28);
  Term scaled = polynomial((a - 3) / (a + 3), kErfcF32, kErfcF64);
  // exp would magnify the rounding error of a^2 by a^2.
  return exp(exactProduct(-a, a)) * (scaled / fma(a, 2, 1));
}

Term erf(Term x) {
  if (x.isF32())
    return saturatingRational(x, kErfNumeratorF32, kErfDenominatorF32,
                              kErfLimitF32);
  Term a = abs(x);
  Term small = x * polynomial(x * x, kErfF64);
  return select(a < 1, small, copySign(1 - erfcOfNonnegative(a), x));
}

Term erfc(Term x) {
  Term tail = erfcOfNonnegative(abs(x));
  return select(x < 0, 2 - tail, tail);
}

} // namespace mlir::ingot::formula
