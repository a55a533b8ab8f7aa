//===- Sizes.h - Arithmetic and checks on sizes -----------------*- C++ -*-===//

#ifndef INGOT_LOWERING_SIZES_H
#define INGOT_LOWERING_SIZES_H

#include "ingot/Analysis/Extent.h"

namespace mlir::ingot::lowering {

/// Computes with sizes, and checks what ops demand of them. Static sizes are
/// dealt with at once, and others by ops at the builder's insertion point.
///
/// An `Extent` knows a sum or a choice only by its value, so each distinct one
/// is built once. Sizes that are computed alike then compare equal.
class Sizes {
public:
  explicit Sizes(ImplicitLocOpBuilder &b) : b(b) {}

  /// Starts with what `outer` knows, for a region that it dominates.
  Sizes(ImplicitLocOpBuilder &b, const Sizes &outer)
      : b(b), subject(outer.subject), built(outer.built),
        broadcasts(outer.broadcasts) {}

  /// Sets the name of the op that messages blame.
  void setSubject(StringRef name) { subject = name; }

  /// Like terms cancel, so `(past + tokens) - tokens` is `past`.
  Extent add(const Extent &lhs, const Extent &rhs);
  Extent subtract(const Extent &lhs, const Extent &rhs) {
    return add(lhs, rhs * -1);
  }

  /// Returns the quotient by a positive divisor, rounded towards zero.
  Extent divide(Extent size, Extent divisor);

  Extent min(const Extent &lhs, const Extent &rhs);
  Extent max(const Extent &lhs, const Extent &rhs);

  /// Returns whether `lhs + margin <= rhs` is proven for all run-time values.
  bool isAtMost(const Extent &lhs, const Extent &rhs, int64_t margin = 0) const;

  /// Returns the size that both broadcast to, and checks that there is one.
  FailureOr<Extent> broadcast(const Extent &lhs, const Extent &rhs,
                              const Twine &what);

  /// Returns the step that reads an axis of `size` as one of `full`, to which
  /// it broadcasts: 0 where it must repeat, and otherwise 1.
  Extent getBroadcastStep(const Extent &size, const Extent &full);

  /// Checks that two sizes are equal, and returns the better known of them.
  FailureOr<Extent> unify(const Extent &lhs, const Extent &rhs,
                          const Twine &what);

  /// Checks that `size` is at least `minimum`.
  LogicalResult requireAtLeast(const Extent &size, int64_t minimum,
                               const Twine &what);

  /// Takes it on trust that `size` is at least `minimum`.
  void assumeAtLeast(const Extent &size, int64_t minimum) {
    built.push_back({Kind::AtLeast, {size, minimum}, 0});
  }

  /// A broadcast, a minimum or a maximum chooses one of its operands. Where a
  /// later check has told which, this puts that operand in its place, so that
  /// the ops before the check gain from it too. Call it last.
  void settleChoices();

private:
  enum class Kind : uint8_t { Sum, Quotient, Min, Max, Step, Equal, AtLeast };
  struct Built {
    Kind kind;
    /// The terms of a sum, or else two operands.
    Shape operands;
    Extent result;
  };
  /// The one size that all of `sources` broadcast to.
  struct Broadcast {
    Shape sources;
    Extent result;
  };
  struct Settled {
    Extent choice, chosen;
    std::string message;
  };

  Extent buildOnce(Kind kind, const Extent &lhs, const Extent &rhs,
                   function_ref<Value(Value, Value)> build);
  const Built *findOrigin(const Extent &size) const;
  void addTerms(Shape &terms, const Extent &size) const;
  std::optional<int64_t> getLowerBound(const Extent &unit, int depth) const;
  bool isNonNegative(const Shape &terms, int depth) const;
  Shape getBroadcastSources(const Extent &size) const;
  bool trySettle(const Extent &choice, const Extent &chosen,
                 const Twine &message);
  Value buildIsOne(Value size);
  Value buildAssert(Value condition, const Twine &message);
  InFlightDiagnostic refuse();

  ImplicitLocOpBuilder &b;
  StringRef subject;
  SmallVector<Built, 0> built;
  SmallVector<Broadcast, 0> broadcasts;
  SmallVector<Settled, 0> settled;
};

/// Divides both by the run-time values that they have in common.
void cancelCommonAtoms(Extent &lhs, Extent &rhs);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_SIZES_H
