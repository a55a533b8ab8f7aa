// One instruction as it is written, and the means to turn it into steps.

#ifndef INGOT_TEST_PTX_STATEMENT_H
#define INGOT_TEST_PTX_STATEMENT_H

#include "Ptx/Kernel.h"
#include "Ptx/Lexer.h"

#include <functional>
#include <initializer_list>
#include <map>

namespace ptx {

struct Operand {
  enum Kind {
    Register,
    Literal,
    /// A variable, whose address is in `offset`.
    Symbol,
    /// `_`, a result that is not wanted.
    Sink,
    /// `{a, b}` or `a|b`.
    List
  };

  /// The elements of a list, or else the operand itself.
  std::vector<Operand> elements() const {
    return kind == List ? list : std::vector{*this};
  }

  Kind kind = Sink;
  Row row = NoRow;
  bool isWide = false;
  /// By `-` or `!`.
  bool isNegated = false;
  std::string_view text;
  Space space = Space::Generic;
  int64_t offset = 0;
  std::vector<Operand> list;
};

/// Hands out the rows of one kernel.
class RowPool {
public:
  explicit RowPool(Kernel &kernel) : kernel(kernel) {}

  Row add(bool isWide);
  Row constant(uint64_t value, bool isWide);
  /// Every statement uses the same ones.
  Row temporary(size_t index);

  Kernel &kernel;

private:
  std::map<std::pair<uint64_t, bool>, Row> constants;
  std::vector<Row> temporaries;
};

/// A decoder takes each modifier that it understands. One that is left over
/// makes the instruction unknown, so nothing is ever silently ignored.
class Statement {
public:
  /// Each step starts as a copy of `prototype`, which has the guard and line.
  Statement(std::string_view opcode, const Step &prototype, RowPool &pool);

  bool take(std::string_view modifier);
  /// Returns the one of `choices` that is there, or an empty string.
  std::string_view takeAny(std::initializer_list<std::string_view> choices);
  /// Takes the first type that is left.
  Type takeType();
  Space takeSpace();
  [[noreturn]] void unknown() const;

  const Operand &operand(size_t index) const;
  Row source(const Operand &operand, Type type);
  Row source(size_t index, Type type) { return source(operand(index), type); }
  Row result(const Operand &operand, Type type);
  Row result(size_t index, Type type) { return result(operand(index), type); }
  Row constant(uint64_t value, Type type = b32) {
    return pool.constant(value, type.bits == 64);
  }
  Row temporary() { return pool.temporary(temporaries++); }

  Step &emit(Handler handler, const std::vector<Row> &rows = {});
  /// Emits a step whose result is a temporary, and returns that.
  Row compute(Handler handler, std::vector<Row> sources);
  /// Emits a step whose result and `sources` operands are all of `type`.
  Step &emitUniform(Handler handler, Type type, size_t sources);
  /// Runs the steps that `body` emits in the mode "rn", "rz", "rm" or "rp".
  void withRounding(std::string_view mode, const std::function<void()> &body);
  void finish();

  std::string_view name;
  std::vector<Operand> operands;

private:
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  Step prototype;
  RowPool &pool;
  size_t temporaries = 0;
  /// Extend results into registers that are wider than their type.
  std::vector<std::pair<Handler, std::vector<Row>>> extensions;
};

/// Each returns false, and takes nothing, if the instruction is not its kind.
bool decodeAccess(Statement &s);
bool decodeBits(Statement &s);
bool decodeCollective(Statement &s);
bool decodeComparison(Statement &s);
bool decodeConversion(Statement &s);
bool decodeMatrix(Statement &s);
/// These two share names, so the type chooses between them.
void decodeFloat(Statement &s, Type type);
void decodeInteger(Statement &s, Type type);

} // namespace ptx

#endif // INGOT_TEST_PTX_STATEMENT_H
