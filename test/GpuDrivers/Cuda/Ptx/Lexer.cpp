#include "Ptx/Lexer.h"

#include "Ptx/Fault.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <map>
#include <string>

namespace ptx {

std::optional<Type> Type::parse(std::string_view name) {
  static const std::map<std::string_view, Type> types = {
      {"b8", {Bits, 8}},       {"b16", {Bits, 16}},
      {"b32", {Bits, 32}},     {"b64", {Bits, 64}},
      {"u8", {Unsigned, 8}},   {"u16", {Unsigned, 16}},
      {"u32", {Unsigned, 32}}, {"u64", {Unsigned, 64}},
      {"s8", {Signed, 8}},     {"s16", {Signed, 16}},
      {"s32", {Signed, 32}},   {"s64", {Signed, 64}},
      {"f16", {Float, 16}},    {"f16x2", {Float, 32, true}},
      {"bf16", {BFloat, 16}},  {"bf16x2", {BFloat, 32, true}},
      {"f32", {Float, 32}},    {"f64", {Float, 64}},
      {"pred", {Predicate, 1}}};
  auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

void Lexer::skipSpace() {
  while (!rest.empty()) {
    size_t length = 1;
    if (rest.starts_with("//"))
      length = std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      length = std::min(rest.find("*/"), rest.size() - 2) + 2;
    else if (!std::isspace(static_cast<unsigned char>(rest.front())))
      return;
    tokenLine += std::count(rest.begin(), rest.begin() + length, '\n');
    rest.remove_prefix(length);
  }
}

static size_t measureToken(std::string_view text) {
  if (text.starts_with('"'))
    return std::min(text.find('"', 1), text.size() - 1) + 1;
  size_t length = 0;
  while (length < text.size()) {
    unsigned char c = text[length];
    if (std::isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.')
      ++length;
    else if (text.substr(length, 2) == "::")
      length += 2;
    else
      break;
  }
  return std::max<size_t>(length, !text.empty());
}

std::string_view Lexer::next() {
  std::string_view taken = token;
  skipSpace();
  token = rest.substr(0, measureToken(rest));
  rest.remove_prefix(token.size());
  return taken;
}

bool Lexer::take(std::string_view wanted) {
  if (token != wanted)
    return false;
  next();
  return true;
}

void Lexer::expect(std::string_view wanted) {
  if (!take(wanted))
    refuse("expected '", wanted, "', found '", token, "'");
}

void Lexer::skipLine() {
  for (unsigned first = tokenLine; tokenLine == first && !token.empty();)
    next();
}

void Lexer::skipPast(std::string_view last) {
  while (!token.empty() && token != last)
    if (next() == "{")
      skipPast("}");
  expect(last);
}

bool Lexer::atNumber() const {
  return !token.empty() && std::isdigit(static_cast<unsigned char>(token[0]));
}

int64_t Lexer::integer() {
  bool isNegative = take("-");
  return parseLiteral(next(), isNegative, b64);
}

Variable Lexer::variable() {
  Variable result;
  uint64_t elements = 1;
  bool isPointer = false;
  while (token.starts_with('.')) {
    std::string_view word = next().substr(1);
    if (std::optional<Type> type = Type::parse(word))
      result.type = *type;
    else if (word == "align")
      result.alignment = integer();
    else if (word == "v2" || word == "v4")
      elements = word[1] - '0';
    else if (word == "ptr")
      isPointer = true;
    else if (!isPointer || word != "global")
      refuse("unknown attribute '.", word, "'");
  }
  result.name = next();
  result.bytes = elements * result.type.bits / 8;
  // After `.ptr`, the alignment is that of what it points to.
  result.alignment = std::max(isPointer ? 0 : result.alignment, result.bytes);
  while (take("[")) {
    result.bytes *= atNumber() ? integer() : 0;
    expect("]");
  }
  return result;
}

static uint64_t parseDigits(std::string_view text, int base) {
  std::string digits(text.substr(0, text.size() - text.ends_with('U')));
  char *end = nullptr;
  uint64_t value = std::strtoull(digits.c_str(), &end, base);
  if (digits.empty() || *end)
    refuse("expected a number, found '", text, "'");
  return value;
}

uint64_t parseLiteral(std::string_view text, bool isNegative, Type type) {
  bool isSingle = text.starts_with("0f") || text.starts_with("0F");
  bool isDouble = text.starts_with("0d") || text.starts_with("0D");
  bool isDecimal = text.find('.') != std::string_view::npos;
  if (!isSingle && !isDouble && !isDecimal) {
    uint64_t value = parseDigits(text, 0);
    if (type.kind == Type::Predicate)
      return value != 0;
    return isNegative ? -value : value;
  }

  uint64_t bits = isDecimal
                      ? std::bit_cast<uint64_t>(std::stod(std::string(text)))
                      : parseDigits(text.substr(2), 16);
  bits ^= uint64_t{isNegative} << (isSingle ? 31 : 63);
  if (isSingle && type == f64)
    return std::bit_cast<uint64_t>(
        double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  if (!isSingle && type == f32)
    return std::bit_cast<uint32_t>(
        static_cast<float>(std::bit_cast<double>(bits)));
  return bits;
}

} // namespace ptx
