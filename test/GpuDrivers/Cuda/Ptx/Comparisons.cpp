// Comparisons, and selection by them.

#include "Ptx/Halves.h"
#include "Ptx/Lanewise.h"

namespace ptx {

namespace {
/// A comparison is the set of these outcomes for which it is true.
enum Outcome : uint32_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
} // namespace

static uint32_t takeOutcomes(Statement &s) {
  static constexpr std::pair<std::string_view, uint32_t> comparisons[] = {
      {"eq", Equal},
      {"ne", Less | Greater},
      {"lt", Less},
      {"lo", Less},
      {"le", Less | Equal},
      {"ls", Less | Equal},
      {"gt", Greater},
      {"hi", Greater},
      {"ge", Greater | Equal},
      {"hs", Greater | Equal},
      {"equ", Unordered | Equal},
      {"neu", Unordered | Less | Greater},
      {"ltu", Unordered | Less},
      {"leu", Unordered | Less | Equal},
      {"gtu", Unordered | Greater},
      {"geu", Unordered | Greater | Equal},
      {"num", Less | Equal | Greater},
      {"nan", Unordered}};
  for (auto [name, outcomes] : comparisons)
    if (s.take(name))
      return outcomes;
  s.unknown();
}

template <typename T>
static Handler compare(T) {
  return lanewise([](T a, T b, uint32_t wanted) {
    return (wanted & (a < b    ? Less
                      : a == b ? Equal
                      : a > b  ? Greater
                               : Unordered)) != 0;
  });
}

/// The steps that `setp` and `set` share. Returns the predicate, and a second
/// one if `wantsTwo`: that of the high halves of pairs, or else the opposite.
static std::vector<Row> emitComparison(Statement &s, Type type, bool wantsTwo) {
  Row wanted = s.constant(takeOutcomes(s));
  bool flushes = s.take("ftz");
  Type each{type.kind, type.isPair ? 16 : type.bits};
  bool isHalf = type.isFloat() && each.bits == 16;
  Handler handler =
      !type.isFloat()
          ? forInteger(type, [](auto zero) { return compare(zero); })
      : type == f32 ? compare(0.0F)
                    : compare(0.0);
  auto compareHalf = [&](bool isHigh) {
    auto read = [&](size_t index) {
      Row value = emitHalf(s, s.source(index, type), isHigh);
      value = flushes ? emitFlush(s, value, each) : value;
      return isHalf ? emitToDouble(s, value, each) : value;
    };
    return s.compute(handler, {read(1), read(2), wanted});
  };

  std::vector<Row> predicates = {compareHalf(false)};
  if (wantsTwo)
    predicates.push_back(
        type.isPair
            ? compareHalf(true)
            : s.compute(lanewise([](bool p) { return !p; }), {predicates[0]}));
  if (std::string_view op = s.takeAny({"and", "or", "xor"}); !op.empty()) {
    Handler combine =
        op == "and"  ? lanewise([](bool p, bool q) { return p && q; })
        : op == "or" ? lanewise([](bool p, bool q) { return p || q; })
                     : lanewise([](bool p, bool q) { return p != q; });
    for (Row &predicate : predicates)
      predicate = s.compute(combine, {predicate, s.source(3, pred)});
  }
  return predicates;
}

static Handler select(Type type) {
  if (type.bits == 64)
    return lanewise([](uint64_t a, uint64_t b, bool p) { return p ? a : b; });
  return lanewise([](uint32_t a, uint32_t b, bool p) { return p ? a : b; });
}

static void decodeClassTest(Statement &s) {
  enum Class : uint32_t { NaN = 1, Infinite = 2, Subnormal = 4, Normal = 8 };
  static constexpr std::pair<std::string_view, uint32_t> tests[] = {
      {"notanumber", NaN},
      {"infinite", Infinite},
      {"subnormal", Subnormal},
      {"normal", Normal},
      {"finite", Subnormal | Normal},
      {"number", Infinite | Subnormal | Normal}};
  auto test = []<typename T>(T) {
    // PTX counts the zeros as normal.
    return lanewise([](T x, uint32_t wanted) {
      return (wanted & (std::isnan(x)                ? NaN
                        : std::isinf(x)              ? Infinite
                        : x == 0 || std::isnormal(x) ? Normal
                                                     : Subnormal)) != 0;
    });
  };
  Type type = s.takeType();
  for (auto [name, classes] : tests)
    if (s.take(name)) {
      s.emit(type == f32 ? test(0.0F) : test(0.0),
             {s.result(0, pred), s.source(1, type), s.constant(classes)});
      return;
    }
  s.unknown();
}

bool decodeComparison(Statement &s) {
  if (s.name == "setp") {
    std::vector<Operand> results = s.operand(0).elements();
    std::vector<Row> predicates =
        emitComparison(s, s.takeType(), results.size() > 1);
    for (size_t i = 0; i < predicates.size(); ++i)
      s.emit(copy(pred), {s.result(results[i], pred), predicates[i]});
  } else if (s.name == "set") {
    Type to = s.takeType(), from = s.takeType();
    if (to.bits != 32 || to.isPair || from.isPair)
      s.unknown();
    Row truth = s.constant(to == f32 ? std::bit_cast<uint32_t>(1.0F) : ~0U);
    s.emit(select(to), {s.result(0, to), truth, s.constant(0),
                        emitComparison(s, from, false)[0]});
  } else if (s.name == "selp") {
    Type type = s.takeType();
    s.emit(select(type), {s.result(0, type), s.source(1, type),
                          s.source(2, type), s.source(3, pred)});
  } else if (s.name == "testp") {
    decodeClassTest(s);
  } else {
    return false;
  }
  return true;
}

} // namespace ptx
