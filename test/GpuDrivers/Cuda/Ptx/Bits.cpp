// Moves, logic, shifts and bit fields.

#include "Ptx/Lanewise.h"
#include "Ptx/Statement.h"

#include <algorithm>

namespace ptx {

template <typename T>
static constexpr uint32_t widthOf = 8 * sizeof(T);

template <typename T>
static T lowBits(uint32_t count) {
  return count >= widthOf<T> ? ~T{0} : (T{1} << count) - 1;
}

template <typename T>
static T shiftRight(T a, uint32_t amount) {
  if constexpr (std::is_signed_v<T>)
    return a >> std::min(amount, widthOf<T> - 1);
  else
    return amount < widthOf<T> ? a >> amount : 0;
}

template <typename T>
static T extractField(T a, uint8_t position, uint8_t length) {
  using U = Cell<T>;
  U field = shiftRight(a, position), mask = lowBits<U>(length);
  bool isNegative =
      std::is_signed_v<T> && length && shiftRight(field, length - 1) & 1;
  if (std::is_signed_v<T> && length > widthOf<T>)
    return field;
  return isNegative ? field | ~mask : field & mask;
}

/// Returns the handler for `name`. Its first operand has type `T`.
template <typename T>
static Handler chooseBits(std::string_view name) {
  using U = Cell<T>;
  if (name == "and")
    return lanewise([](U a, U b) { return a & b; });
  if (name == "or")
    return lanewise([](U a, U b) { return a | b; });
  if (name == "xor")
    return lanewise([](U a, U b) { return a ^ b; });
  if (name == "not")
    return lanewise([](U a) { return ~a; });
  if (name == "cnot")
    return lanewise([](T a) { return U{a == 0}; });
  if (name == "shl")
    return lanewise(
        [](U a, uint32_t n) { return n < widthOf<T> ? a << n : 0; });
  if (name == "shr")
    return lanewise([](T a, uint32_t n) { return shiftRight(a, n); });
  if constexpr (sizeof(T) >= 4) {
    if (name == "popc")
      return lanewise([](U a) { return std::popcount(a); });
    if (name == "clz")
      return lanewise([](U a) { return std::countl_zero(a); });
    if (name == "bfind")
      return lanewise([](T a) -> int32_t {
        return std::bit_width(a < 0 ? ~U(a) : U(a)) - 1;
      });
    if (name == "brev")
      return lanewise([](U a) {
        U reversed = 0;
        for (unsigned i = 0; i < widthOf<T>; ++i)
          reversed = reversed << 1 | (a >> i & 1);
        return reversed;
      });
    if (name == "bfe")
      return lanewise(
          [](T a, uint8_t at, uint8_t n) { return extractField(a, at, n); });
    if (name == "bfi")
      return lanewise([](U field, U base, uint8_t at, uint8_t n) {
        if (at >= widthOf<T>)
          return base;
        U mask = lowBits<U>(n) << at;
        return (base & ~mask) | (field << at & mask);
      });
  }
  return nullptr;
}

static uint32_t permuteBytes(uint32_t a, uint32_t b, uint32_t selectors) {
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
    uint32_t byte = (selectors & 4 ? b : a) >> 8 * (selectors & 3) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

static uint32_t lookUpBits(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (unsigned i = 0; i < 8; ++i)
    if (table >> i & 1)
      result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

static void decodeFunnelShift(Statement &s) {
  bool isLeft = s.takeAny({"l", "r"}) == "l";
  Row amount = s.compute(
      s.takeAny({"clamp", "wrap"}) == "clamp"
          ? lanewise([](uint32_t n) -> uint32_t { return std::min(n, 32U); })
          : lanewise([](uint32_t n) { return n % 32; }),
      {s.source(3, b32)});
  Handler left = lanewise([](uint32_t low, uint32_t high, uint32_t n) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) << n >> 32);
  });
  Handler right = lanewise([](uint32_t low, uint32_t high, uint32_t n) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> n);
  });
  s.emit(isLeft ? left : right, {s.result(0, s.takeType()), s.source(1, b32),
                                 s.source(2, b32), amount});
}

/// `mov` also packs a list of registers into one, and unpacks one.
static void decodeMove(Statement &s, Type type) {
  std::vector<Operand> to = s.operand(0).elements();
  std::vector<Operand> from = s.operand(1).elements();
  if (to.size() == 1 && from.size() == 1) {
    s.emit(copy(type), {s.result(to[0], type), s.source(from[0], type)});
    return;
  }
  Type part{Type::Bits, static_cast<unsigned>(
                            type.bits / std::max(to.size(), from.size()))};
  Row width = s.constant(part.bits);
  auto forWhole = [&](auto choose) {
    return type.bits == 64 ? choose(uint64_t{}) : choose(uint32_t{});
  };
  if (from.size() == 1) {
    Handler extract = forWhole([]<typename T>(T) {
      return lanewise(
          [](T a, uint32_t at) { return static_cast<uint32_t>(a >> at); });
    });
    Row whole = s.source(from[0], type);
    for (size_t i = 0; i < to.size(); ++i)
      s.emit(extract,
             {s.result(to[i], part), whole, s.constant(i * part.bits)});
    return;
  }
  Handler append = forWhole([]<typename T>(T) {
    return lanewise([](T high, uint32_t low, uint32_t bits) {
      return high << bits | (low & ~0U >> (32 - bits));
    });
  });
  Row whole = s.constant(0, type);
  for (size_t i = from.size() - 1; i > 0; --i)
    whole = s.compute(append, {whole, s.source(from[i], part), width});
  s.emit(append, {s.result(0, type), whole, s.source(from[0], part), width});
}

bool decodeBits(Statement &s) {
  // A letter for the result and for each operand: `t` is the instruction's
  // type, and `w` a 32-bit word.
  static const std::map<std::string_view, std::string_view> signatures = {
      {"and", "ttt"},  {"or", "ttt"},   {"xor", "ttt"}, {"not", "tt"},
      {"cnot", "tt"},  {"shl", "ttw"},  {"shr", "ttw"}, {"popc", "wt"},
      {"clz", "wt"},   {"bfind", "wt"}, {"brev", "tt"}, {"bfe", "ttww"},
      {"bfi", "tttww"}};
  if (s.name == "mov") {
    decodeMove(s, s.takeType());
  } else if (s.name == "shf") {
    decodeFunnelShift(s);
  } else if (s.name == "prmt") {
    s.emitUniform(lanewise([](uint32_t a, uint32_t b, uint32_t c) {
                    return permuteBytes(a, b, c);
                  }),
                  s.takeType(), 3);
  } else if (s.name == "lop3") {
    s.emitUniform(lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t t) {
                    return lookUpBits(a, b, c, t);
                  }),
                  s.takeType(), 4);
  } else if (s.name == "not" && s.take("pred")) {
    s.emitUniform(lanewise([](bool p) { return !p; }), pred, 1);
  } else if (auto found = signatures.find(s.name); found != signatures.end()) {
    Type type = s.takeType();
    std::vector<Row> rows;
    for (char letter : found->second) {
      Type each = letter == 't' ? type : b32;
      rows.push_back(rows.empty() ? s.result(0, each)
                                  : s.source(rows.size(), each));
    }
    s.emit(forInteger(type == pred ? b32 : type,
                      [&]<typename T>(T) { return chooseBits<T>(s.name); }),
           rows);
  } else {
    return false;
  }
  return true;
}

} // namespace ptx
