// Float arithmetic. The approximate instructions are computed to full
// precision, which is within the error that PTX allows them.

#include "Ptx/Halves.h"
#include "Ptx/Lanewise.h"

namespace ptx {

/// -0 is below +0. One NaN operand gives the other operand, unless `KeepsNaN`.
template <typename T, bool IsMax, bool KeepsNaN>
static Handler extreme() {
  return lanewise([](T a, T b) {
    auto x = std::bit_cast<Cell<T>>(a), y = std::bit_cast<Cell<T>>(b);
    T ordered = a == b             ? std::bit_cast<T>(IsMax ? x & y : x | y)
                : (a > b) == IsMax ? a
                                   : b;
    if constexpr (KeepsNaN)
      return std::isunordered(a, b) ? a + b : ordered;
    return std::isnan(a) ? b : std::isnan(b) ? a : ordered;
  });
}

namespace {
struct Operation {
  Handler handler = nullptr;
  size_t sources = 1;
};
} // namespace

template <typename T>
static Operation chooseOperation(Statement &s) {
  std::string_view name = s.name;
  if (name == "add")
    return {lanewise([](T a, T b) { return a + b; }), 2};
  if (name == "sub")
    return {lanewise([](T a, T b) { return a - b; }), 2};
  if (name == "mul")
    return {lanewise([](T a, T b) { return a * b; }), 2};
  if (name == "fma" || name == "mad")
    return {lanewise([](T a, T b, T c) { return std::fma(a, b, c); }), 3};
  if (name == "min")
    return {s.take("NaN") ? extreme<T, false, true>()
                          : extreme<T, false, false>(),
            2};
  if (name == "max")
    return {s.take("NaN") ? extreme<T, true, true>()
                          : extreme<T, true, false>(),
            2};
  if (name == "abs")
    return {lanewise([](T a) { return std::abs(a); })};
  if (name == "neg")
    return {lanewise([](T a) { return -a; })};
  if (name == "copysign")
    return {lanewise([](Cell<T> sign, Cell<T> a) {
              constexpr Cell<T> magnitude = ~Cell<T>{0} >> 1;
              return (sign & ~magnitude) | (a & magnitude);
            }),
            2};

  bool isApproximate = s.take("approx");
  if (name == "div" && isApproximate)
    // It multiplies by a reciprocal that has no subnormals.
    return {lanewise([](T a, T b) {
              return std::abs(b) > T(0x1p126) ? a * std::copysign(T{0}, b)
                                              : a / b;
            }),
            2};
  if (name == "div") {
    s.take("full");
    return {lanewise([](T a, T b) { return a / b; }), 2};
  }
  if (name == "rcp")
    return {lanewise([](T a) { return 1 / a; })};
  if (name == "sqrt")
    return {lanewise([](T a) { return std::sqrt(a); })};
  if (name == "rsqrt")
    return {lanewise([](T a) { return T(1 / std::sqrt(double{a})); })};
  if (name == "ex2")
    return {lanewise([](T a) { return std::exp2(a); })};
  if (name == "lg2")
    return {lanewise([](T a) { return std::log2(a); })};
  if (name == "sin")
    return {lanewise([](T a) { return std::sin(a); })};
  if (name == "cos")
    return {lanewise([](T a) { return std::cos(a); })};
  if (name == "tanh")
    return {lanewise([](T a) { return std::tanh(a); })};
  s.unknown();
}

/// For 16-bit operands, whose product is exact.
static double multiplyAddToOdd(double a, double b, double c) {
  double product = a * b, sum = product + c, added = sum - product;
  return roundToOdd(sum, (product - (sum - added)) + (c - added));
}

/// Computes in f64, which is wide enough that rounding again does no harm.
static void decodeHalfFloat(Statement &s, Type type) {
  Type half{type.kind, 16};
  Narrowing how{s.takeAny({"rn"}), s.take("sat"), s.take("relu")};
  bool flushes = s.take("ftz");
  Operation operation = chooseOperation<double>(s);
  if (operation.sources == 3)
    operation.handler = lanewise(
        [](double a, double b, double c) { return multiplyAddToOdd(a, b, c); });
  auto computeHalf = [&](bool isHigh) {
    std::vector<Row> rows = {s.temporary()};
    for (size_t i = 1; i <= operation.sources; ++i) {
      Row value = emitHalf(s, s.source(i, type), isHigh);
      rows.push_back(
          emitToDouble(s, flushes ? emitFlush(s, value, half) : value, half));
    }
    s.emit(operation.handler, rows).multiplyAdds = operation.sources == 3;
    Row value = emitFromDouble(s, rows[0], half, how);
    return flushes ? emitFlush(s, value, half) : value;
  };
  Row value = computeHalf(false);
  if (type.isPair)
    value = emitPair(s, value, computeHalf(true));
  s.emit(copy(type), {s.result(0, type), value});
}

void decodeFloat(Statement &s, Type type) {
  if (type != f32 && type != f64) {
    decodeHalfFloat(s, type);
    return;
  }
  Operation operation =
      type == f32 ? chooseOperation<float>(s) : chooseOperation<double>(s);
  if (s.operands.size() != operation.sources + 1)
    s.unknown();
  bool flushes = s.take("ftz"), saturates = s.take("sat");
  Row result = s.result(0, type);
  std::vector<Row> rows = {flushes || saturates ? s.temporary() : result};
  for (size_t i = 1; i <= operation.sources; ++i) {
    Row value = s.source(i, type);
    rows.push_back(flushes ? emitFlush(s, value, type) : value);
  }
  s.withRounding(s.takeAny({"rn", "rz", "rm", "rp"}), [&] {
    s.emit(operation.handler, rows).multiplyAdds = operation.sources == 3;
  });
  Row value = flushes ? emitFlush(s, rows[0], type) : rows[0];
  if (saturates)
    value = emitFromDouble(s, emitToDouble(s, value, type), type,
                           {.saturates = true});
  if (value != result)
    s.emit(copy(type), {result, value});
}

} // namespace ptx
