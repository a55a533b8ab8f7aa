// Integer arithmetic.

#include "Ptx/Lanewise.h"
#include "Ptx/Statement.h"

#include <algorithm>

namespace ptx {

template <typename T>
using Doubled = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, __int128_t,
                       std::conditional_t<sizeof(T) == 4, int64_t, int32_t>>,
    std::conditional_t<sizeof(T) == 8, __uint128_t,
                       std::conditional_t<sizeof(T) == 4, uint64_t, uint32_t>>>;

/// PTX leaves the result of a division by zero unspecified, with no trap.
static constexpr int quotientByZero = -1;

template <typename T>
static Handler chooseArithmetic(std::string_view name) {
  // Sums and low products wrap, as unsigned ones do.
  using U = Cell<T>;
  if (name == "add")
    return lanewise([](U a, U b) { return a + b; });
  if (name == "sub")
    return lanewise([](U a, U b) { return a - b; });
  if (name == "neg")
    return lanewise([](U a) { return -a; });
  if (name == "abs")
    return lanewise([](T a) { return a < 0 ? -U(a) : U(a); });
  if (name == "min")
    return lanewise([](T a, T b) -> T { return std::min(a, b); });
  if (name == "max")
    return lanewise([](T a, T b) -> T { return std::max(a, b); });
  if (name == "div")
    return lanewise([](T a, T b) -> T {
      if (std::is_signed_v<T> && b == T(-1))
        return -U(a);
      return b ? a / b : T(quotientByZero);
    });
  if (name == "rem")
    return lanewise([](T a, T b) -> T {
      if (std::is_signed_v<T> && b == T(-1))
        return 0;
      return b ? a % b : T(quotientByZero);
    });
  return nullptr;
}

template <typename T>
static Handler chooseProduct(std::string_view part) {
  using Wide = Doubled<T>;
  if (part == "lo")
    return lanewise([](Cell<T> a, Cell<T> b) { return a * b; });
  if (part == "hi")
    return lanewise([](T a, T b) { return T(Wide{a} * b >> 8 * sizeof(T)); });
  if constexpr (sizeof(T) < 8)
    if (part == "wide")
      return lanewise([](T a, T b) { return Wide{a} * b; });
  return nullptr;
}

template <typename T>
static std::pair<Handler, Handler> chooseSumAndCarry(bool subtracts) {
  if (subtracts)
    return {lanewise([](T a, T b, bool c) { return a - b - c; }),
            lanewise([](T a, T b, bool c) { return c ? a <= b : a < b; })};
  return {lanewise([](T a, T b, bool c) { return a + b + c; }),
          lanewise([](T a, T b, bool c) { return c ? a >= ~b : a > ~b; })};
}

/// Emits the sum or difference of `a` and `b`, with whatever carries `s` has.
static void emitSum(Statement &s, Type type, Row a, Row b) {
  bool subtracts = s.name.starts_with("sub");
  bool carriesIn = s.name.ends_with('c'), carriesOut = s.take("cc");
  Row result = s.result(0, type);
  if (carriesIn || carriesOut) {
    auto [sum, carry] = type.bits == 64
                            ? chooseSumAndCarry<uint64_t>(subtracts)
                            : chooseSumAndCarry<uint32_t>(subtracts);
    Row in = carriesIn ? CarryRow : s.constant(0);
    Row total = s.compute(sum, {a, b, in});
    if (carriesOut)
      s.emit(carry, {CarryRow, a, b, in});
    s.emit(copy(type), {result, total});
  } else if (type == Type{Type::Signed, 32} && s.take("sat")) {
    s.emit(lanewise([](int32_t x, int32_t y, int32_t sign) {
             return static_cast<int32_t>(std::clamp<int64_t>(
                 x + int64_t{y} * sign, INT32_MIN, INT32_MAX));
           }),
           {result, a, b, s.constant(subtracts ? -1 : 1)});
  } else {
    s.emit(forInteger(type,
                      [&]<typename T>(T) {
                        return chooseArithmetic<T>(subtracts ? "sub" : "add");
                      }),
           {result, a, b});
  }
}

/// `dp4a` and `dp2a`: products of the parts of two words, added to a third.
static void decodeDotProduct(Statement &s, Type left) {
  Type right = s.takeType();
  bool isDp2a = s.name == "dp2a";
  Handler handler = [](Warp &warp, const Step &step, Mask active) {
    auto part = [](uint32_t word, unsigned i, unsigned bits, bool isSigned) {
      uint32_t top = word << (32 - bits * (i + 1));
      return isSigned ? static_cast<uint32_t>(static_cast<int32_t>(top) >>
                                              (32 - bits))
                      : top >> (32 - bits);
    };
    forEachLane(active, [&](unsigned lane) {
      auto at = [&](unsigned i) { return warp.row(step.rows[i])[lane]; };
      uint32_t sum = at(3);
      for (unsigned i = 0; i < step.count; ++i)
        sum += part(at(1), i, 32 / step.count, at(4)) *
               part(at(2), i + step.immediate, 8, at(5));
      warp.row(step.rows[0])[lane] = sum;
    });
  };
  Step &step =
      s.emit(handler, {s.result(0, b32), s.source(1, b32), s.source(2, b32),
                       s.source(3, b32), s.constant(left.kind == Type::Signed),
                       s.constant(right.kind == Type::Signed)});
  step.count = isDp2a ? 2 : 4;
  step.immediate = isDp2a && s.takeAny({"lo", "hi"}) == "hi" ? 2 : 0;
}

void decodeInteger(Statement &s, Type type) {
  std::string_view name = s.name;
  if (name == "add" || name == "addc" || name == "sub" || name == "subc") {
    emitSum(s, type, s.source(1, type), s.source(2, type));
  } else if (name == "mul" || name == "mad" || name == "madc") {
    std::string_view part = s.takeAny({"lo", "hi", "wide"});
    Type product{type.kind, part == "wide" ? 2 * type.bits : type.bits};
    Handler multiply =
        forInteger(type, [&]<typename T>(T) { return chooseProduct<T>(part); });
    Row a = s.source(1, type), b = s.source(2, type);
    if (name == "mul")
      s.emit(multiply, {s.result(0, product), a, b});
    else
      emitSum(s, product, s.compute(multiply, {a, b}), s.source(3, product));
  } else if (name == "dp4a" || name == "dp2a") {
    decodeDotProduct(s, type);
  } else {
    s.emitUniform(
        forInteger(type,
                   [&]<typename T>(T) { return chooseArithmetic<T>(name); }),
        type, name == "neg" || name == "abs" ? 1 : 2);
  }
}

} // namespace ptx
