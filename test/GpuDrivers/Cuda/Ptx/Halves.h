// The 16-bit float types, and the modifiers that all float types share.

#ifndef INGOT_TEST_PTX_HALVES_H
#define INGOT_TEST_PTX_HALVES_H

#include "Ptx/Statement.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <immintrin.h>
#include <limits>

namespace ptx {

template <int FractionBits>
struct Float16 {
  static constexpr int maxExponent = (1 << (14 - FractionBits)) - 1;
  static constexpr int minExponent = 1 - maxExponent;
  static constexpr uint16_t infinity = 0x7fff >> FractionBits << FractionBits;

  float widen() const {
    if constexpr (FractionBits == 10)
      return _cvtsh_ss(bits);
    else
      return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  /// Rounds once, in the current mode.
  static Float16 round(double x) {
    if (std::isnan(x))
      return {0x7fff};
    int exponent = std::clamp(
        static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff) - 1023,
        minExponent, maxExponent + 1);
    auto scale = std::bit_cast<double>(
        static_cast<uint64_t>(1023 + FractionBits - exponent) << 52);
    double magnitude = std::abs(std::nearbyint(x * scale)) +
                       ((exponent - minExponent) << FractionBits);
    // A mode that rounds toward zero stops at the largest finite value.
    if (magnitude >= infinity)
      magnitude =
          infinity - !std::isinf(x * std::numeric_limits<double>::max());
    return {static_cast<uint16_t>(std::signbit(x) << 15 |
                                  static_cast<int>(magnitude))};
  }

  uint16_t bits;
};

using Half = Float16<10>;
using BFloat = Float16<7>;

/// Given the nearest double to a value and the rest of it, returns one that
/// rounds to any narrower type as the value itself does.
inline double roundToOdd(double nearest, double rest) {
  if (rest == 0 || !std::isfinite(nearest) ||
      std::bit_cast<uint64_t>(nearest) & 1)
    return nearest;
  return std::nextafter(nearest, rest * INFINITY);
}

/// These emit steps on values of a float type that is not a pair.
/// `.ftz`: a subnormal becomes a zero of its sign.
Row emitFlush(Statement &s, Row value, Type type);
/// Exactly.
Row emitToDouble(Statement &s, Row value, Type type);
/// Rounds as `mode` says, and then applies `.sat` or `.relu` if they are set.
struct Narrowing {
  std::string_view mode;
  bool saturates = false, isRelu = false;
};
Row emitFromDouble(Statement &s, Row value, Type type, const Narrowing &how);

/// Takes the high or the low half of a pair, and puts two halves together.
Row emitHalf(Statement &s, Row pair, bool isHigh);
Row emitPair(Statement &s, Row low, Row high);

} // namespace ptx

#endif // INGOT_TEST_PTX_HALVES_H
