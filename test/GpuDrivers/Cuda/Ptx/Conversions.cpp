// `cvt` and `cvta`. A conversion goes through a 64-bit type that holds its
// operand exactly, so that it rounds once.

#include "Ptx/Halves.h"
#include "Ptx/Lanewise.h"

namespace ptx {

Row emitFlush(Statement &s, Row value, Type type) {
  auto flush = [&]<typename T>(T exponent) {
    return s.compute(
        lanewise([](T x, T field, T sign) { return x & field ? x : x & sign; }),
        {value, s.constant(exponent, type),
         s.constant(T{1} << (type.bits - 1), type)});
  };
  if (type == f64)
    return flush(uint64_t{0x7ff} << 52);
  if (type == f32)
    return flush(uint32_t{0xff} << 23);
  return flush(
      uint32_t{type.kind == Type::BFloat ? BFloat::infinity : Half::infinity});
}

Row emitToDouble(Statement &s, Row value, Type type) {
  if (type == f64)
    return value;
  return s.compute(type == f32 ? convert<double, float>()
                   : type.kind == Type::BFloat
                       ? lanewise([](BFloat x) { return double{x.widen()}; })
                       : lanewise([](Half x) { return double{x.widen()}; }),
                   {value});
}

Row emitFromDouble(Statement &s, Row value, Type type, const Narrowing &how) {
  if (how.saturates)
    value = s.compute(
        lanewise([](double x) { return x > 0 ? std::min(x, 1.0) : 0.0; }),
        {value});
  if (how.isRelu)
    value =
        s.compute(lanewise([](double x) { return x <= 0 ? 0.0 : x; }), {value});
  if (type != f64)
    s.withRounding(how.mode, [&] {
      value =
          s.compute(type == f32 ? convert<float, double>()
                    : type.kind == Type::BFloat
                        ? lanewise([](double x) { return BFloat::round(x); })
                        : lanewise([](double x) { return Half::round(x); }),
                    {value});
    });
  return value;
}

Row emitHalf(Statement &s, Row pair, bool isHigh) {
  return isHigh
             ? s.compute(lanewise([](uint32_t x) { return x >> 16; }), {pair})
             : pair;
}

Row emitPair(Statement &s, Row low, Row high) {
  return s.compute(
      lanewise([](uint16_t a, uint16_t b) { return uint32_t{b} << 16 | a; }),
      {low, high});
}

static Handler chooseToIntegral(std::string_view mode) {
  if (mode == "rni")
    return lanewise([](double x) { return std::nearbyint(x); });
  if (mode == "rzi")
    return lanewise([](double x) { return std::trunc(x); });
  if (mode == "rmi")
    return lanewise([](double x) { return std::floor(x); });
  return lanewise([](double x) { return std::ceil(x); });
}

/// Saturates. A NaN gives 0, or only the top bit if either type has 64 bits.
static Row emitFloatToInteger(Statement &s, Row value, Type to, Type from) {
  Handler handler = forInteger<true>(to, []<typename T>(T) {
    return lanewise([](double x, T ifNaN) -> T {
      using Limits = std::numeric_limits<T>;
      if (x >= static_cast<double>(Limits::max()))
        return Limits::max();
      if (x <= static_cast<double>(Limits::min()))
        return Limits::min();
      return std::isnan(x) ? ifNaN : static_cast<T>(x);
    });
  });
  uint64_t ifNaN = uint64_t{to.bits == 64 || from == f64} << (to.bits - 1);
  return s.compute(handler, {value, s.constant(ifNaN, to)});
}

static Row emitIntegerToDouble(Statement &s, Row value, Type from, Type to,
                               std::string_view mode) {
  // x87's long double holds every 64-bit integer.
  Handler handler = forInteger<true>(from, [&]<typename T>(T) {
    if constexpr (sizeof(T) < 8)
      return convert<double, T>();
    else if (to == f64)
      return lanewise([](T x) {
        volatile long double exact = x;
        return static_cast<double>(exact);
      });
    else
      return lanewise([](T x) {
        auto nearest = static_cast<double>(x);
        return roundToOdd(nearest, static_cast<long double>(x) - nearest);
      });
  });
  s.withRounding(to == f64 ? mode : "",
                 [&] { value = s.compute(handler, {value}); });
  return value;
}

static void decodeIntegerConversion(Statement &s, Type to, Type from) {
  bool saturates = s.take("sat");
  Row value = s.source(1, from);
  if (saturates) {
    uint64_t max = ~uint64_t{0} >> (64 - to.bits + (to.kind == Type::Signed));
    Handler clamp = forInteger<true>(from, []<typename T>(T) {
      return lanewise([](T x, int64_t low, uint64_t high) -> uint64_t {
        return std::clamp<__int128_t>(x, low, high);
      });
    });
    value = s.compute(
        clamp, {value, s.constant(to.kind == Type::Signed ? ~max : 0, b64),
                s.constant(max, b64)});
    from = b64;
  }
  Handler handler = forInteger<true>(to, [&]<typename To>(To) {
    // Only an extension depends on the operand's own type.
    if (from.bits >= to.bits)
      return from.bits == 64 ? convert<To, uint64_t>()
                             : convert<To, uint32_t>();
    return forInteger<true>(from, []<typename From>(From) -> Handler {
      if constexpr (sizeof(From) < sizeof(To))
        return convert<To, From>();
      return nullptr;
    });
  });
  s.emit(handler, {s.result(0, to), value});
}

static void decodeFloatConversion(Statement &s, Type to, Type from) {
  std::string_view integral = s.takeAny({"rni", "rzi", "rmi", "rpi"});
  Narrowing how{s.takeAny({"rn", "rz", "rm", "rp"}), s.take("sat"),
                s.take("relu")};
  bool flushes = s.take("ftz");
  Type each{to.kind, to.isPair ? 16 : to.bits};
  if (from.isPair || (!to.isFloat() && integral.empty()))
    s.unknown();
  auto convertOperand = [&](size_t index) {
    Row value = s.source(index, from);
    if (flushes && from == f32)
      value = emitFlush(s, value, from);
    value = from.isFloat() ? emitToDouble(s, value, from)
                           : emitIntegerToDouble(s, value, from, to, how.mode);
    if (!integral.empty())
      value = s.compute(chooseToIntegral(integral), {value});
    if (!to.isFloat())
      return emitFloatToInteger(s, value, to, from);
    value = emitFromDouble(s, value, each, how);
    return flushes && to == f32 ? emitFlush(s, value, to) : value;
  };
  Row value = convertOperand(1);
  if (to.isPair)
    value = emitPair(s, convertOperand(2), value);
  s.emit(copy(to), {s.result(0, to), value});
}

bool decodeConversion(Statement &s) {
  if (s.name == "cvta") {
    uint64_t base = genericBase(s.takeSpace());
    if (s.takeType().bits != 64)
      s.unknown();
    s.emit(lanewise([](uint64_t a, uint64_t b) { return a + b; }),
           {s.result(0, b64), s.source(1, b64),
            s.constant(s.take("to") ? -base : base, b64)});
    return true;
  }
  if (s.name != "cvt")
    return false;
  Type to = s.takeType(), from = s.takeType();
  if (to.isFloat() || from.isFloat())
    decodeFloatConversion(s, to, from);
  else
    decodeIntegerConversion(s, to, from);
  return true;
}

} // namespace ptx
