//===- Exponential.cpp - exp and its relatives ----------------------------===//
//
// All of them write x = n ln(2) + r with |r| <= ln(2) / 2, take a polynomial in
// r, and scale it by 2^n. The addition that rounds n also leaves it, biased, in
// the low bits of a float, one shift away from being 2^n.
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "Functions.h"

namespace mlir::ingot::formula {

namespace {
struct ReducedExponent {
  /// Holds n plus the requested bias in its low bits.
  Term biased;
  Term r;
};
} // namespace

static ReducedExponent reduceByLn2(Term x, int bias,
                                   std::optional<Term> tail = std::nullopt) {
  Term magic = x.like(getRoundingMagic(x) + bias);
  Term sum = fma(x, std::numbers::log2e, magic);
  Term n = sum - magic;
  auto [high, low] = (-kLn2).splitFor(x);
  Term r = fma(n, high, x);
  return {asBits(sum), tail ? r + fma(n, low, *tail) : fma(n, low, r)};
}

/// Returns the power of two of the type of `x` whose exponent field is in the
/// low bits of `biased`.
static Term powerOfTwo(Term biased, Term x) {
  return fromBits(biased << x.getFractionBits());
}

/// Returns exp(r) 2^n, for an n that has twice the usual bias. Scaling in two
/// halves lets the multiplication itself overflow, or underflow gradually.
static Term reconstruct(ReducedExponent reduced) {
  auto [biased, r] = reduced;
  Term mantissa = fma(polynomial(r, kExpm1F32, kExpm1F64), r, 1);
  Term half = biased >> 1;
  Term partial = mantissa * powerOfTwo(half, r);
  return partial * powerOfTwo(biased - half, r);
}

/// Returns a magnitude at which exp and exp2 have long overflowed or vanished,
/// but both halves of 2^n are still normal.
static double getSaturation(Term x) { return x.pick(160, 1200); }

static Term saturate(Term x) {
  return clamp(x, -getSaturation(x), getSaturation(x));
}

/// Returns exp(x) 2^shift.
static Term scaledExp(Term x, int shift) {
  return reconstruct(reduceByLn2(saturate(x), 2 * x.getExponentBias() + shift));
}

Term exp(Term x) { return scaledExp(x, 0); }

Term exp(DoubleWord x) {
  Term tail = select(abs(x.high) < getSaturation(x.high), x.low, 0);
  return reconstruct(
      reduceByLn2(saturate(x.high), 2 * x.high.getExponentBias(), tail));
}

Term expOfNonpositive(Term x) {
  if (!x.isF32())
    return exp(x);
  // The bound gives n = -127, where the scale has the bits of zero. One word of
  // ln(2) is enough, as its error only shows in results that are next to
  // nothing.
  x = atLeast(x, -88);
  Term magic = x.like(getRoundingMagic(x) + x.getExponentBias());
  Term sum = fma(x, std::numbers::log2e, magic);
  Term r = fma(sum - magic, -std::numbers::ln2, x);
  // Scaling r, and not the result, takes a step off the chain of dependent ops.
  Term scale = powerOfTwo(asBits(sum), x);
  return fma(r * scale, polynomial(r, ArrayRef(kShortExpF32).drop_front()),
             scale);
}

Term logistic(Term x) {
  // The result is 0 below these bounds, and 1 above.
  auto [biased, r] = reduceByLn2(-clamp(x, -89, 20), x.getExponentBias() - 1);
  // exp(r) is (p + r / 2) / (p - r / 2), and its division merges with the
  // function's own. Half of 2^n is finite wherever exp(-x) is.
  Term p = polynomial(r * r, kHalfCothF32);
  Term below = fma(r, -0.5, p);
  Term twiceAbove = fma(p, 2, r);
  return below / fma(powerOfTwo(biased, x), twiceAbove, below);
}

Term exp2(Term x) {
  x = saturate(x);
  double magic = getRoundingMagic(x) + 2 * x.getExponentBias();
  Term sum = x + magic;
  return reconstruct({asBits(sum), (x - (sum - magic)) * kLn2.high});
}

Term expm1(Term x) {
  // The result is -1 below these bounds and infinite above. Working with half
  // of it keeps the scale finite.
  auto [biased, r] =
      reduceByLn2(clamp(x, -40, x.pick(89, 710)), x.getExponentBias() - 1);
  Term small =
      fma(r * r,
          polynomial(
              r, x.pick<ArrayRef<double>>(kExpm1F32, kExpm1F64).drop_front()),
          r);
  Term scale = powerOfTwo(biased, x);
  Term scaled = fma(scale, small, scale - 0.5) * 2;
  return copySign(select(scale == 0.5, small, scaled), x);
}

Term sinh(Term x) {
  Term a = abs(x);
  Term half = scaledExp(a, -1);
  Term small = oddPolynomial(a, kSinhF32, kSinhF64);
  return copySign(select(a < 1, small, half - 0.25 / half), x);
}

Term cosh(Term x) {
  Term half = scaledExp(abs(x), -1);
  return half + 0.25 / half;
}

} // namespace mlir::ingot::formula
