//===- Halves.cpp - f16 and bf16 by their bits ----------------------------===//

#include "Halves.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <cmath>

namespace mlir::ingot::formula {

/// How many more fraction bits f32 has than f16, and how much larger its
/// exponent's bias is.
static constexpr int kExtraFractionBits = 23 - 10;
static constexpr int kExtraBias = 127 - 15;

static constexpr int64_t kInfinityF16 = 0x7c00;

static Term narrowBits(Term bits, Type half) {
  return bits.cast<arith::TruncIOp>(bits.getBuilder().getI16Type())
      .cast<arith::BitcastOp>(half);
}

/// Drops the low `count` bits, rounding to nearest even.
static Term roundBits(Term bits, int count) {
  return (bits + ((1 << (count - 1)) - 1) + ((bits >> count) & 1)) >> count;
}

Term extendBF16(Term x) {
  return fromBits(asBits(x).cast<arith::ExtUIOp>(x.getBuilder().getI32Type())
                  << 16);
}

Term extendF16(Term x) {
  // The shift leaves copies of the sign in the top three bits of the exponent,
  // which only an infinity or a NaN may have set.
  constexpr int64_t kTopOfExponent = 0x70000000;
  Term bits = asBits(x).cast<arith::ExtSIOp>(x.getBuilder().getI32Type());
  Term moved = bits << kExtraFractionBits;
  Term wide = select((bits & kInfinityF16) == kInfinityF16,
                     moved | kTopOfExponent, moved & ~kTopOfExponent);
  // Multiplying moves the bias, and normalises a subnormal.
  return fromBits(wide) * std::ldexp(1, kExtraBias);
}

Term roundToBF16(Term x) {
  constexpr int64_t kQuietNaN = 0x7fc0;
  Term rounded = roundBits(asBits(x), 16);
  return narrowBits(select(isNaN(x), kQuietNaN, rounded),
                    x.getBuilder().getBF16Type());
}

Term roundToF16(Term x) {
  constexpr int64_t kQuietNaN = 0x7e00;
  Term a = abs(x);
  Term normal = roundBits(asBits(a) - (kExtraBias << 23), kExtraFractionBits)
                    .apply<arith::MinUIOp>(Term(kInfinityF16));
  // The last place of 0.5 is that of a subnormal f16, so the sum rounds to one.
  Term subnormal = asBits(a + 0.5) & 0x7ff;
  Term finite = select(a < 0x1p-14, subnormal, normal);
  Term magnitude = select(isNaN(x), kQuietNaN, finite);
  return narrowBits(magnitude | ((asBits(x) >> 16) & 0x8000),
                    x.getBuilder().getF16Type());
}

} // namespace mlir::ingot::formula
