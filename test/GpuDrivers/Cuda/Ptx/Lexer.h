// Splits PTX into tokens, and reads the pieces that a module and a function's
// body have in common.

#ifndef INGOT_TEST_PTX_LEXER_H
#define INGOT_TEST_PTX_LEXER_H

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace ptx {

struct Type {
  enum Kind { Bits, Unsigned, Signed, Float, BFloat, Predicate };

  /// `name` has no dot, as in "f16x2".
  static std::optional<Type> parse(std::string_view name);

  bool isFloat() const { return kind == Float || kind == BFloat; }
  bool operator==(const Type &) const = default;

  Kind kind;
  unsigned bits;
  /// Two 16-bit values in 32 bits.
  bool isPair = false;
};

inline constexpr Type b32{Type::Bits, 32}, b64{Type::Bits, 64},
    f32{Type::Float, 32}, f64{Type::Float, 64}, pred{Type::Predicate, 1};

/// What follows a state space, as in `.align 16 .b8 tile[256]`.
struct Variable {
  std::string_view name;
  Type type = b32;
  uint64_t alignment = 0;
  /// Zero for an array of no stated size.
  uint64_t bytes = 0;
};

/// A position in the text. A copy reads on from the same place.
class Lexer {
public:
  explicit Lexer(std::string_view text = {}) : rest(text) { next(); }

  /// A word, a quoted string or one other character; empty at the end.
  std::string_view peek() const { return token; }
  std::string_view next();
  bool take(std::string_view wanted);
  void expect(std::string_view wanted);
  void skipLine();
  /// Skips to just after `last`, and over anything in braces.
  void skipPast(std::string_view last);
  unsigned line() const { return tokenLine; }

  bool atNumber() const;
  int64_t integer();
  Variable variable();

private:
  void skipSpace();

  std::string_view rest, token;
  unsigned tokenLine = 1;
};

/// Returns the bits of the literal `text` as a value of `type`.
uint64_t parseLiteral(std::string_view text, bool isNegative, Type type);

} // namespace ptx

#endif // INGOT_TEST_PTX_LEXER_H
