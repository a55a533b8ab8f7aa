//===- FixedPoint.cpp - LiteRT's integer arithmetic -----------------------===//

#include "FixedPoint.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

static constexpr int kFractionBits = 31;
static constexpr int32_t kLargestFraction = std::numeric_limits<int32_t>::max();

/// Returns `real` in units of `2^-bits`.
static int32_t toFixed(double real, int bits = kFractionBits) {
  return static_cast<int32_t>(std::round(std::ldexp(real, bits)));
}

Multiplier::Multiplier(double real) {
  require(std::abs(real) < std::ldexp(1, kFractionBits),
          "the scale of its output is too small for those of its inputs");
  double rounded =
      std::round(std::ldexp(std::frexp(real, &exponent), kFractionBits));
  if (rounded > kLargestFraction) {
    rounded /= 2;
    exponent = std::min(exponent + 1, kFractionBits);
  }
  if (exponent < -kFractionBits)
    exponent = 0;
  else
    fraction = static_cast<int32_t>(rounded);
}

Scalar from_tflite::shiftLeft(Scalar x, Scalar bits) {
  return Scalar::combine(x, bits, "", "shli", "shli");
}

Scalar from_tflite::shiftRight(Scalar x, Scalar bits) {
  return Scalar::combine(x, bits, "", "shrsi", "shrui");
}

Scalar from_tflite::shiftRightRounding(Scalar x, Scalar bits) {
  Scalar::unify(x, bits);
  Scalar mask = ~shiftLeft(-1, bits);
  Scalar threshold = shiftRight(mask, 1) + (x < 0).to(x.getType());
  return shiftRight(x, bits) + ((x & mask) > threshold).to(x.getType());
}

/// Builds `x * fraction / 2^shift`.
static Scalar applyScale(Scalar x, Scalar fraction, Scalar shift) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  return {b,
          tosa::ApplyScaleOp::create(b, b.getI32Type(), x.getValue(),
                                     fraction.getValue(),
                                     shift.to(b.getI8Type()).getValue(),
                                     tosa::RoundingMode::DOUBLE_ROUND),
          b.getI32Type()};
}

Scalar from_tflite::rescale(Scalar x, Scalar fraction, Scalar exponent) {
  Scalar::unify(x, fraction);
  Scalar::unify(x, exponent);
  return applyScale(x, fraction, kFractionBits - exponent);
}

Scalar from_tflite::rescale(Scalar x, Multiplier multiplier) {
  if (multiplier.fraction < 0)
    return -rescale(x, -static_cast<double>(multiplier.fraction),
                    multiplier.exponent);
  // A power of two that is not below 1 needs no rounding.
  if (multiplier.fraction == toFixed(0.5) && multiplier.exponent > 0)
    return shiftLeft(x, multiplier.exponent - 1);
  return rescale(x, multiplier.fraction, multiplier.exponent);
}

static Scalar multiplyFractions(Scalar lhs, Scalar rhs) {
  return rescale(lhs, rhs, 0);
}

static Scalar shiftLeftSaturating(Scalar x, int bits) {
  int32_t limit = kLargestFraction >> bits;
  return select(x > limit, kLargestFraction,
                shiftLeft(maximum(x, -limit - 1), bits));
}

Scalar from_tflite::countLeadingZeros(Scalar x) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  return {b, b.createOrFold<math::CountLeadingZerosOp>(x.getValue()),
          x.getType()};
}

Scalar from_tflite::buildReciprocal(Scalar x) {
  // Three of Newton's steps, with two bits before the point, invert a number
  // from 1/2 to 1. They start from the best straight line.
  constexpr int kBits = kFractionBits - 2;
  Scalar zeros = countLeadingZeros(x);
  Scalar normal = shiftRight(shiftLeft(x, zeros), 1) & kLargestFraction;
  Scalar y = multiplyFractions(normal, toFixed(-32.0 / 17, kBits)) +
             toFixed(48.0 / 17, kBits);
  for (int step = 0; step < 3; ++step) {
    Scalar error = toFixed(1, kBits) - multiplyFractions(normal, y);
    y = y + shiftLeftSaturating(multiplyFractions(y, error), 2);
  }
  return shiftLeftSaturating(y, 1);
}

std::pair<Scalar, Scalar> from_tflite::buildInverseRoot(Scalar x) {
  // Five of Newton's steps, with three bits before the point, on a number that
  // a power of four has brought between 2^27 and 2^29.
  constexpr int kBits = kFractionBits - 3;
  Scalar positive = maximum(x, 2);
  Scalar pairs = shiftRight(countLeadingZeros(positive) - 1, 1) - 1;
  Scalar normal = select(pairs < 0, shiftRight(positive, 2),
                         shiftLeft(positive, maximum(pairs, 0) * 2));
  Scalar half = shiftRightRounding(shiftRight(normal, 1), 1);
  Scalar y = Scalar::constant(x.getBuilder(), x.getType(), toFixed(1, kBits));
  for (int step = 0; step < 5; ++step) {
    Scalar cube =
        shiftLeftSaturating(multiplyFractions(multiplyFractions(y, y), y), 6);
    y = shiftLeftSaturating(multiplyFractions(y, toFixed(1.5, kBits)) -
                                multiplyFractions(half, cube),
                            3);
  }
  y = multiplyFractions(y, toFixed(std::numbers::sqrt2 / 2));
  Scalar exponent = pairs - 11;
  return {select(x > 1, shiftLeft(y, maximum(exponent, 0)), kLargestFraction),
          select(x > 1, minimum(exponent, 0), 0)};
}

int32_t from_tflite::computeExponential(int32_t x) {
  if (x == 0)
    return kLargestFraction;
  auto times = [](int64_t lhs, int64_t rhs) {
    return (lhs * rhs + toFixed(0.5)) >> kFractionBits;
  };
  auto divide = [](int64_t value, double divisor) {
    return std::llround(static_cast<double>(value) / divisor);
  };
  // A Taylor series around -1/8 takes what whole quarters leave.
  constexpr int kQuarterBit = 24;
  int64_t rest = (x & ((1 << kQuarterBit) - 1)) - (1 << kQuarterBit);
  int64_t t = rest * 32 + toFixed(0.125);
  int64_t square = times(t, t);
  int64_t higher = divide(times(square, square), 4) + times(square, t);
  int64_t series = t + divide(times(higher, toFixed(1.0 / 3)) + square, 2);
  int64_t result = toFixed(std::exp(-0.125));
  result += times(result, series);
  for (int bit = kQuarterBit; bit < kFractionBits; ++bit)
    if (((rest - x) >> bit & 1) != 0)
      result = times(result,
                     toFixed(std::exp(-std::ldexp(0.25, bit - kQuarterBit))));
  return static_cast<int32_t>(result);
}

/// The bits after the point of a factor that rounds once. With the 8 of a
/// result and its rounding, a product fits an i64.
static constexpr int kWideFractionBits = 53;

/// LiteRT rounds `sum * factor` in f64, which a small core does not have. This
/// returns the least fixed-point factor that steps up at the same sums, and the
/// magnitude from which every sum saturates.
static std::pair<int64_t, int32_t> fitWideFactor(double factor) {
  int64_t wide = 0;
  int64_t sum = 0;
  for (int64_t step : llvm::seq<int64_t>(1, 256)) {
    double tie = static_cast<double>(step) - 0.5;
    if (!(tie / factor < kLargestFraction - 1))
      return {wide, step == 1 ? 0 : kLargestFraction};
    sum = static_cast<int64_t>(tie / factor);
    while (static_cast<double>(sum) * factor < tie)
      ++sum;
    wide = std::max(wide, llvm::divideCeilSigned(
                              (2 * step - 1) << (kWideFractionBits - 1), sum));
  }
  return {wide, static_cast<int32_t>(sum)};
}

/// Rounds in f64, for an output with too many steps to fit a factor to them.
static Tensor requantizeInDoubles(TensorBuilder &b, Tensor sums,
                                  ArrayRef<double> factors,
                                  const Quantization &output, Bounds bounds) {
  Type f64 = b.getF64Type();
  auto [low, high] = output.getRange(bounds);
  return b.map(
      output.element,
      {sums, b.alignWith(buildVector(b, f64, llvm::to_vector(factors)), sums,
                         -1, "the scales")},
      [&](Scalars e) {
        Scalar steps = (e[0].to(f64) * e[1]).apply("round");
        return clamp(steps + output.getZeroPoint(), low, high).to(sums.element);
      });
}

static Tensor requantizeOnce(TensorBuilder &b, Tensor sums,
                             ArrayRef<double> factors,
                             const Quantization &output, Bounds bounds) {
  SmallVector<int64_t> wides;
  SmallVector<int32_t> limits;
  for (auto [wide, limit] : llvm::map_range(factors, fitWideFactor)) {
    wides.push_back(wide);
    limits.push_back(limit);
  }
  Type i64 = b.getI64Type();
  return b.map(
      output.element,
      {sums, b.alignWith(buildVector(b, i64, wides), sums, -1, "the scales"),
       b.alignWith(buildVector(b, sums.element, limits), sums, -1,
                   "the scales")},
      [&](Scalars e) {
        Scalar product = minimum(magnitude(e[0]), e[2]).to(i64) * e[1];
        Scalar steps = shiftRight(product + std::ldexp(0.5, kWideFractionBits),
                                  kWideFractionBits)
                           .to(sums.element);
        return output.saturate(select(e[0] < 0, -steps, steps), bounds);
      });
}

static Tensor requantizeTwice(TensorBuilder &b, Tensor sums,
                              ArrayRef<Multiplier> multipliers,
                              const Quantization &output, Bounds bounds) {
  // With the usual factors, which are below 1/2, only the product needs more
  // than 32 bits. Its shift is then the same for all, and a table has the rest.
  bool areSmall = output.element.isInteger(8) &&
                  llvm::all_of(multipliers, [](Multiplier multiplier) {
                    return multiplier.exponent < 0 || multiplier.fraction == 0;
                  });
  SmallVector<int32_t> fractions;
  SmallVector<int8_t> shifts;
  for (Multiplier multiplier : multipliers) {
    fractions.push_back(multiplier.fraction);
    shifts.push_back(
        static_cast<int8_t>(areSmall ? std::max(-multiplier.exponent - 1, 0)
                                     : kFractionBits - multiplier.exponent));
  }
  int32_t zero = output.getZeroPoint();
  auto [low, high] = output.getRange(bounds);
  return b.map(output.element,
               {sums,
                b.alignWith(buildVector(b, b.getI32Type(), fractions), sums, -1,
                            "the scales"),
                b.alignWith(buildVector(b, b.getI8Type(), shifts), sums, -1,
                            "the scales")},
               [&](Scalars e) {
                 if (!areSmall)
                   return output.saturate(applyScale(e[0], e[1], e[2]), bounds);
                 Scalar x = multiplyFractions(e[0], e[1]);
                 // Halves round away from zero, unless an activation hides
                 // which way.
                 if (low < zero)
                   x = x + shiftRight(e[0], kFractionBits);
                 x = shiftRight(shiftRight(x, e[2].to(x.getType())) + 1, 1);
                 // In this form, bytes that start at zero are only packed.
                 if (low == zero)
                   return clamp(x, 0, high - zero) + zero;
                 return output.saturate(x, bounds);
               });
}

Tensor from_tflite::requantize(TensorBuilder &b, Tensor sums,
                               ArrayRef<double> factors, Rounding rounding,
                               const Quantization &output, Bounds bounds) {
  auto multipliers = llvm::map_to_vector(
      factors, [](double factor) { return Multiplier(factor); });
  if (rounding == Rounding::Twice)
    return requantizeTwice(b, sums, multipliers, output, bounds);
  if (output.element.isInteger(8))
    return requantizeOnce(b, sums, factors, output, bounds);
  return requantizeInDoubles(b, sums, factors, output, bounds);
}
