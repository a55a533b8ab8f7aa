//===- Narrow.cpp - Fitting wide data to a narrower type ------------------===//

#include "ingot/Runtime/Narrow.h"

#include "ingot/Runtime/Error.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace mlir::ingot::runtime;

/// Returns the bits of a float's fraction, or 0 if nothing rounds to `type`.
static int countFractionBits(const ElementType &type) {
  switch (type.code) {
  case INGOT_TYPE_FLOAT32:
    return 23;
  case INGOT_TYPE_FLOAT16:
    return 10;
  case INGOT_TYPE_BFLOAT16:
    return 7;
  default:
    return 0;
  }
}

/// Unlike `kind`, tells an integer from a float that goes by its bits.
static bool isIntegral(const ElementType &type) {
  return type.kind != 'f' && ElementType::find(type.kind, type.bytes) == &type;
}

bool mlir::ingot::runtime::canNarrow(const ElementType &from,
                                     const ElementType &to) {
  if (from.code == INGOT_TYPE_INT64 && to.code == INGOT_TYPE_UINT64)
    return true;
  return to.bytes < from.bytes &&
         (from.kind == 'f' ? countFractionBits(to) != 0 : isIntegral(to));
}

static double loadFloat(const Tensor &tensor, size_t index) {
  const char *data = tensor.buffer.data();
  return tensor.type->code == INGOT_TYPE_FLOAT64
             ? reinterpret_cast<const double *>(data)[index]
             : reinterpret_cast<const float *>(data)[index];
}

/// Rounds in one step, since going through `float` would round twice.
static void narrowFloats(const Tensor &source, Narrowed &result) {
  size_t bytes = result.tensor.type->bytes;
  int fractionBits = countFractionBits(*result.tensor.type);
  uint32_t sign = uint32_t{1} << (8 * bytes - 1);
  uint32_t infinity = (sign - 1) >> fractionBits << fractionBits;
  int bias = static_cast<int>(infinity >> (fractionBits + 1));

  for (size_t i = 0, count = source.countElements(); i < count; ++i) {
    double value = loadFloat(source, i);
    uint32_t bits = infinity;
    if (std::isnan(value)) {
      bits |= uint32_t{1} << (fractionBits - 1);
    } else if (int exponent = std::max(std::ilogb(value), 1 - bias);
               exponent <= bias) {
      // The leading 1, and any carry from rounding, add to the exponent.
      double significand = std::ldexp(std::abs(value), fractionBits - exponent);
      bits = ((exponent + bias - 1) << fractionBits) +
             static_cast<uint32_t>(std::nearbyint(significand));
    }
    result.overflows += bits == infinity && std::isfinite(value);
    bits |= std::signbit(value) ? sign : 0;
    std::memcpy(result.tensor.buffer.data() + i * bytes, &bits, bytes);
  }
}

/// Returns, for example, "[1, 0]".
static std::string formatPosition(size_t index, const Shape &shape) {
  std::string text;
  for (auto size = shape.rbegin(); size != shape.rend(); index /= *size++)
    text.insert(0, std::to_string(index % *size) + (text.empty() ? "" : ", "));
  return "[" + text + "]";
}

static void narrowIntegers(const Tensor &source, Tensor &result) {
  const ElementType &from = *source.type;
  const ElementType &to = *result.type;
  size_t spareBits = 64 - 8 * from.bytes;
  uint64_t high =
      to.kind == 'b' ? 1 : UINT64_MAX >> (64 - 8 * to.bytes + (to.kind == 'i'));
  int64_t low = to.kind == 'i' ? -static_cast<int64_t>(high) - 1 : 0;

  for (size_t i = 0, count = source.countElements(); i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, source.buffer.data() + i * from.bytes, from.bytes);
    int64_t extended = static_cast<int64_t>(bits << spareBits) >> spareBits;
    bool isNegative = from.kind == 'i' && extended < 0;
    if (isNegative ? extended < low : bits > high)
      throw Error("the element at " + formatPosition(i, source.shape) + " is " +
                  source.formatElement(i) + ", which does not fit in " +
                  to.name);
    std::memcpy(result.buffer.data() + i * to.bytes, &bits, to.bytes);
  }
}

Narrowed mlir::ingot::runtime::narrow(const Tensor &source,
                                      const ElementType &to) {
  Narrowed result{Tensor(to, source.shape)};
  if (source.type->kind == 'f')
    narrowFloats(source, result);
  else
    narrowIntegers(source, result.tensor);
  return result;
}
