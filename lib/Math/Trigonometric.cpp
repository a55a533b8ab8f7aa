//===- Trigonometric.cpp - Circular functions and inverses ----------------===//

#include "Coefficients.h"
#include "Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot::formula {

using std::numbers::pi;

static constexpr LongConstant kTwoOverPi = {2 / pi, -3.935735335036497e-17};
static constexpr double kHalfPiWords[] = {pi / 2, 6.123233995736766e-17,
                                          -1.4973849048591698e-33};

namespace {
/// The angle n pi / 2 + r, with |r| at most a little over pi / 4.
struct ReducedAngle {
  /// Holds n in its low bits.
  Term quadrant;
  Term r;
};
} // namespace

/// Is accurate for every f32: whole turns do not matter, so a large angle is
/// multiplied only by those bits of 2 / pi that contribute less.
static ReducedAngle reduceAngleF32(Term angle) {
  Term a = toF64(angle);
  Term high = a.like(kTwoOverPi.high);
  Term low = a.like(kTwoOverPi.low);
  for (auto [bound, windowHigh, windowLow] : kTwoOverPiWindows) {
    Term isBeyond = a >= bound;
    high = select(isBeyond, windowHigh, high);
    low = select(isBeyond, windowLow, low);
  }
  double magic = getRoundingMagic(a);
  Term sum = fma(a, high, magic);
  Term fraction = fma(a, low, fma(a, high, magic - sum));
  return {asBits(sum).cast<arith::TruncIOp>(a.getBuilder().getI32Type()),
          toF32(fraction * (pi / 2))};
}

static ReducedAngle reduceAngleF64(Term a) {
  // Beyond this bound n is too coarse. Removing turns of a rounded 2 pi is the
  // same as moving the angle by less than half an ulp.
  Term isHuge = a > 0x1p45;
  a = select(isHuge, fmod(select(isHuge, a, 0), a.like(2 * pi)), a);
  double magic = getRoundingMagic(a);
  Term sum = fma(a, kTwoOverPi.high, magic);
  Term n = sum - magic;
  for (double word : kHalfPiWords)
    a = fma(n, -word, a);
  return {asBits(sum), a};
}

/// Reduces |x|.
static ReducedAngle reduceAngle(Term x) {
  return x.isF32() ? reduceAngleF32(abs(x)) : reduceAngleF64(abs(x));
}

static Term sinNearZero(Term r) { return oddPolynomial(r, kSinF32, kSinF64); }
static Term cosNearZero(Term r) { return polynomial(r * r, kCosF32, kCosF64); }

static Term sinOfReduced(ReducedAngle angle) {
  auto [quadrant, r] = angle;
  Term value = select((quadrant & 1) == 0, sinNearZero(r), cosNearZero(r));
  return select((quadrant & 2) == 0, value, -value);
}

/// Returns f(x) for an odd function, given f(|x|).
static Term extendOddly(Term value, Term x) {
  return fromBits(asBits(value) ^ (asBits(x) & asBits(x.like(-0.0))));
}

Term sin(Term x) { return extendOddly(sinOfReduced(reduceAngle(x)), x); }

Term cos(Term x) {
  auto [quadrant, r] = reduceAngle(x);
  return sinOfReduced({quadrant + 1, r});
}

Term tan(Term x) {
  auto [quadrant, r] = reduceAngle(x);
  Term sine = sinNearZero(r);
  Term cosine = cosNearZero(r);
  Term isEven = (quadrant & 1) == 0;
  return extendOddly(
      select(isEven, sine, -cosine) / select(isEven, cosine, sine), x);
}

Term atan2(Term y, Term x) {
  Term rise = abs(y);
  Term run = abs(x);
  Term isSteep = rise > run;
  Term slope = select(isSteep, run, rise) / select(isSteep, rise, run);
  // Neither 0 / 0 nor inf / inf is NaN here.
  slope = select(rise == run, select(run == 0, run, 1), slope);
  Term angle = oddPolynomial(slope, kAtanF32, kAtanF64);
  angle = select(isSteep, pi / 2 - angle, angle);
  return copySign(select(asBits(x) < 0, pi - angle, angle), y);
}

Term atan(Term x) { return atan2(x, x.like(1)); }
Term asin(Term x) { return atan2(x, sqrt(fma(-x, x, 1))); }
Term acos(Term x) { return atan2(sqrt(fma(-x, x, 1)), x); }

} // namespace mlir::ingot::formula
