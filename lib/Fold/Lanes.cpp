//===- Lanes.cpp - Blocks of scalars at compile time ----------------------===//

#include "Lanes.h"

#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Converts between doubles and a 16-bit float, as `APFloat` would, but faster
/// by some twenty times. Scaling by a power of two changes the exponent's bias,
/// and makes the two formats' subnormals coincide.
class HalfFormat {
public:
  explicit HalfFormat(Type type)
      : fractionBits(type.isF16() ? 10 : 7), bias(type.isF16() ? 15 : 127) {}

  Lane decode(Lane bits) const {
    Lane magnitude = bits & (kSign - 1);
    Lane wide = magnitude << getExtraBits();
    double real =
        magnitude < infinity ? toReal(wide) * rebias : toReal(wide | kExponent);
    return toLane((bits & kSign) != 0 ? -real : real);
  }

  Lane encode(Lane lane) const {
    Lane sign = lane < 0 ? kSign : 0;
    double real = std::abs(toReal(lane));
    if (std::isnan(real))
      return sign | infinity | (Lane{1} << (fractionBits - 1));
    if (real >= overflow)
      return sign | infinity;
    // A sum rounds away the digits below the last one of its larger term.
    double power = std::max(toReal(toLane(real) & kExponent), smallestNormal);
    double larger = power * static_cast<double>(Lane{1} << getExtraBits());
    double rounded = (real + larger) - larger;
    return sign | (toLane(rounded / rebias) >> getExtraBits());
  }

private:
  static constexpr Lane kSign = 0x8000;
  static constexpr Lane kExponent = Lane{0x7FF} << 52;

  int getExtraBits() const { return 52 - fractionBits; }

  int fractionBits;
  int bias;
  Lane infinity = Lane{2 * bias + 1} << fractionBits;
  double rebias = std::ldexp(1, 1023 - bias);
  double smallestNormal = std::ldexp(1, 1 - bias);
  double overflow = std::ldexp(1, bias + 1);
};
} // namespace

bool ingot::fitsLane(Type type) {
  if (type.isSignlessInteger())
    return type.getIntOrFloatBitWidth() - 1 < 64;
  return isa<IndexType, BFloat16Type, Float16Type, Float32Type, Float64Type>(
      type);
}

Lane ingot::toLane(TypedAttr constant) {
  if (auto real = dyn_cast<FloatAttr>(constant))
    return toLane(real.getValueAsDouble());
  return cast<IntegerAttr>(constant).getValue().getSExtValue();
}

void ingot::decodeLanes(Type type, MutableArrayRef<Lane> lanes) {
  if (type.isF32()) {
    for (Lane &lane : lanes)
      lane = toLane(std::bit_cast<float>(static_cast<uint32_t>(lane)));
  } else if (type.isFloat(16)) {
    HalfFormat format(type);
    for (Lane &lane : lanes)
      lane = format.decode(lane);
  } else if (auto integer = dyn_cast<IntegerType>(type)) {
    unsigned width = integer.getWidth();
    for (Lane &lane : lanes)
      lane = llvm::SignExtend64(lane, width);
  }
}

void ingot::encodeLanes(Type type, MutableArrayRef<Lane> lanes) {
  if (type.isF32()) {
    for (Lane &lane : lanes)
      lane = std::bit_cast<uint32_t>(static_cast<float>(toReal(lane)));
  } else if (type.isFloat(16)) {
    HalfFormat format(type);
    for (Lane &lane : lanes)
      lane = format.encode(lane);
  } else if (type.isInteger(1)) {
    for (Lane &lane : lanes)
      lane &= 1;
  }
}

/// Calls `fn` with a zero of the integer type that is as large as `type`.
template <typename Fn>
static void withStorageOf(Type type, Fn fn) {
  switch (getElementBytes(type)) {
  case sizeof(uint8_t):
    return fn(uint8_t{});
  case sizeof(uint16_t):
    return fn(uint16_t{});
  case sizeof(uint32_t):
    return fn(uint32_t{});
  default:
    return fn(Lane{});
  }
}

void ingot::gatherLanes(Type type, const char *data,
                        MutableArrayRef<Lane> lanes) {
  withStorageOf(type, [&](auto bits) {
    for (Lane &lane : lanes) {
      std::memcpy(&bits, data + lane * sizeof(bits), sizeof(bits));
      lane = bits;
    }
  });
  decodeLanes(type, lanes);
}

void ingot::storeLanes(Type type, MutableArrayRef<Lane> lanes, char *data) {
  encodeLanes(type, lanes);
  withStorageOf(type, [&](auto bits) {
    for (Lane lane : lanes) {
      bits = static_cast<decltype(bits)>(lane);
      std::memcpy(data, &bits, sizeof(bits));
      data += sizeof(bits);
    }
  });
}
