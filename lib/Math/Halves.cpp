//===- Halves.cpp - f16 and bf16 by their bits ----------------------------===//

#include "Halves.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot::formula {

/// How many more fraction bits f32 has than f16, and how much larger its
/// exponent's bias is.
static constexpr int kExtraFractionBits = 23 - 10;
static constexpr int kExtraBias = 127 - 15;

static constexpr int64_t kInfinityF16 = 0x7c00;
static constexpr int64_t kInfinityF32 = 0x7f800000;

static Term widenBits(Term x) {
  return asBits(x).cast<arith::ExtUIOp>(x.getBuilder().getI32Type());
}

static Term narrowBits(Term bits, Type half) {
  return bits.cast<arith::TruncIOp>(bits.getBuilder().getI16Type())
      .cast<arith::BitcastOp>(half);
}

/// Drops the low `count` bits, rounding to nearest even.
static Term roundBits(Term bits, int count) {
  return (bits + ((1 << (count - 1)) - 1) + ((bits >> count) & 1)) >> count;
}

Term extendBF16(Term x) { return fromBits(widenBits(x) << 16); }

Term extendF16(Term x) {
  // Multiplying moves the bias, and normalises a subnormal.
  Term bits = widenBits(x);
  Term magnitude = bits & 0x7fff;
  Term scaled = asBits(fromBits(magnitude << kExtraFractionBits) * 0x1p112);
  Term wide = select(magnitude >= kInfinityF16, scaled | kInfinityF32, scaled);
  return fromBits(wide | ((bits & 0x8000) << 16));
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
