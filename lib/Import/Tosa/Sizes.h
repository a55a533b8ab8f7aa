//===- Sizes.h - Arithmetic and checks on sizes -----------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_SIZES_H
#define INGOT_LIB_IMPORT_TOSA_SIZES_H

#include "ingot/Analysis/Extent.h"

namespace mlir::ingot::from_tosa {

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
      : b(b), built(outer.built), broadcasts(outer.broadcasts) {}

  /// Sets the op that messages blame.
  void setSubject(Operation *op) { subject = op->getName().getStringRef(); }

  Extent add(const Extent &lhs, const Extent &rhs);
  Extent max(const Extent &lhs, const Extent &rhs);
  Extent min(const Extent &lhs, const Extent &rhs);

  /// Returns the quotient, rounded down, of a size and a positive divisor.
  Extent divide(const Extent &size, const Extent &divisor);

  /// Returns the size that both broadcast to, and checks that there is one.
  FailureOr<Extent> broadcast(const Extent &lhs, const Extent &rhs,
                              const Twine &what);

  /// Returns the step that reads an axis of `size` as one of `full`, to which
  /// it broadcasts: 0 where it must repeat, and otherwise 1.
  Extent getBroadcastStep(const Extent &size, const Extent &full);

  /// Checks that two sizes are equal, and returns the better known of them.
  FailureOr<Extent> unify(const Extent &lhs, const Extent &rhs,
                          const Twine &what);

  /// Checks that `size` is at least `minimum`. A dynamic size is taken not to
  /// be negative.
  LogicalResult requireAtLeast(const Extent &size, int64_t minimum,
                               const Twine &what);

  /// Checks that `amount`, which the model computes, is not negative.
  LogicalResult requireNatural(const Extent &amount, const Twine &what);

private:
  enum class Kind : uint8_t {
    Sum,
    Maximum,
    Minimum,
    Quotient,
    Step,
    Equal,
    AtLeast
  };
  struct Built {
    Kind kind;
    Extent lhs, rhs, result;
  };
  /// The one size that all of `sources` broadcast to.
  struct Broadcast {
    Shape sources;
    Extent result;
  };

  Extent buildOnce(Kind kind, const Extent &lhs, const Extent &rhs,
                   function_ref<Value(Value, Value)> build);
  Shape getBroadcastSources(const Extent &size) const;
  void buildAtLeast(const Extent &size, int64_t minimum, const Twine &message);
  Value buildIsOne(Value size);
  Value buildAssert(Value condition, const Twine &message);
  InFlightDiagnostic refuse();

  ImplicitLocOpBuilder &b;
  StringRef subject;
  SmallVector<Built, 0> built;
  SmallVector<Broadcast, 0> broadcasts;
};

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_SIZES_H
