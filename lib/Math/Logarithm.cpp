//===- Logarithm.cpp - log and its relatives ------------------------------===//
//
// All of them write x = m 2^k with m near 1, and sum the series of
// log(m) = 2 atanh(s) = 2 s + 2 s^3 / 3 + ..., where s = (m - 1) / (m + 1).
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "Functions.h"

#include <cmath>

namespace mlir::ingot::formula {

static constexpr LongConstant kTwoThirds = {2.0 / 3, 3.700743415417188e-17};
static constexpr LongConstant kLog2OfE = {std::numbers::log2e,
                                          2.0355273740931033e-17};
static constexpr LongConstant kLog10OfE = {std::numbers::log10e,
                                           1.098319650216765e-17};
static constexpr LongConstant kLog10Of2 = {0.3010299956639812,
                                           -2.8037281277851704e-18};

Decomposed decompose(Term x) {
  int fractionBits = x.getFractionBits();
  Term isSubnormal = x < std::ldexp(1, 1 - x.getExponentBias());
  Term normal = select(isSubnormal, x * std::ldexp(1, fractionBits), x);
  // This offset carries into the exponent field from a mantissa of sqrt(2) on.
  Term lowest = asBits(x.like(std::numbers::sqrt2 / 2));
  Term bits = asBits(normal) + (asBits(x.like(1)) - lowest);
  Term mantissa =
      fromBits((bits & ((int64_t{1} << fractionBits) - 1)) + lowest);
  // AVX2 cannot convert 64-bit integers, so undo a rounding addition instead.
  double magic = getRoundingMagic(x);
  Term field = fromBits((bits >> fractionBits) | asBits(x.like(magic)));
  double offset = magic + x.getExponentBias();
  return {mantissa,
          field - select(isSubnormal, x.like(offset + fractionBits), offset)};
}

/// Returns `logarithm` where `x` is positive and finite, and elsewhere what
/// every base gives.
static Term withLogLimits(Term x, Term logarithm) {
  Term limit = select(x == 0, x.like(-kInfinity), kNaN);
  return select(x > 0, select(x < kInfinity, logarithm, x), limit);
}

namespace {
/// log(x) = k ln(2) + f + correction, where k and f are exact.
struct LogTerms {
  Term k;
  Term f;
  Term correction;
};
} // namespace

static LogTerms getLogTerms(Term x) {
  auto [m, k] = decompose(x);
  Term f = m - 1;
  Term s = f / (m + 1);
  Term z = s * s;
  Term series = fma(polynomial(z, kLogF32, kLogF64), z, kTwoThirds.high);
  // 2 s = f - s f, which keeps the error of s out of the leading term.
  return {k, f, s * fma(series, z, -f)};
}

/// Returns log(x) + `addend`, which is small, for a positive finite `x`.
static Term logPlus(Term x, Term addend) {
  auto [k, f, correction] = getLogTerms(x);
  auto [high, low] = kLn2.splitFor(x);
  return fma(k, high, f + (correction + fma(k, low, addend)));
}

static Term logInBase(Term x, LongConstant logOfTwo, LongConstant logOfE) {
  auto [k, f, correction] = getLogTerms(x);
  DoubleWord sum = logOfTwo.splitFor(x) * k + logOfE.splitFor(x) * f;
  return withLogLimits(x, sum.high + fma(correction, logOfE.high, sum.low));
}

// Adding -0.0 changes nothing, so LLVM drops it.
Term log(Term x) { return withLogLimits(x, logPlus(x, -0.0)); }
Term log2(Term x) { return logInBase(x, {1, 0}, kLog2OfE); }
Term log10(Term x) { return logInBase(x, kLog10Of2, kLog10OfE); }

DoubleWord extendedLog(Term x) {
  auto [m, k] = decompose(x);
  Term f = m - 1;
  Term quotient = f / (m + 1);
  // The remainder f - quotient (2 + f), whose first difference is exact.
  Term remainder = fma(-quotient, f, fma(quotient, -2, f));
  DoubleWord s = {quotient, remainder / (m + 1)};
  DoubleWord z = s * s;
  Term rest = polynomial(z.high, kLogF32, kLogF64);
  DoubleWord series = kTwoThirds.splitFor(x) + z * rest;
  DoubleWord sum = kLn2.splitFor(x) * k + (s * 2 + s * z * series);
  return {withLogLimits(x, sum.high), sum.low};
}

Term log1p(Term x) {
  Term sum = x + 1;
  Term lost = x - (sum - 1);
  return copySign(withLogLimits(sum, logPlus(sum, lost / sum)), x);
}

/// Returns log1p(`argument`), which for a huge `a` is log(2 a) but would
/// overflow on the way.
static Term logOfHyperbolic(Term a, Term argument) {
  Term isHuge = a > 0x1p60;
  return log1p(select(isHuge, a, argument)) +
         select(isHuge, a.like(kLn2.high), 0);
}

Term asinh(Term x) {
  Term a = abs(x);
  Term argument = fma(a, a / (sqrt(fma(a, a, 1)) + 1), a);
  return copySign(logOfHyperbolic(a, argument), x);
}

Term acosh(Term x) {
  Term t = select(x < 1, kNaN, x - 1);
  return logOfHyperbolic(x, t + sqrt(fma(t, t, t + t)));
}

Term atanh(Term x) {
  Term a = abs(x);
  return copySign(log1p((a + a) / (1 - a)) * 0.5, x);
}

} // namespace mlir::ingot::formula
