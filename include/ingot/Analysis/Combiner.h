//===- Combiner.h - How a reduction accumulates -----------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_COMBINER_H
#define INGOT_ANALYSIS_COMBINER_H

#include "mlir/IR/Builders.h"

#include <optional>

namespace mlir::ingot {

/// The associative and commutative operation that ends the body of a reduction.
/// Knowing it lets partial results be formed in any order.
class Combiner {
public:
  /// Matches `updated = accumulator <op> term`, where nothing else reads
  /// `accumulator`. `select(term > accumulator, term, accumulator)` counts as a
  /// maximum that skips NaN.
  static std::optional<Combiner> match(Value updated, Value accumulator);

  /// The value that the body adds to the accumulator.
  Value getTerm() const { return term; }

  /// The value that changes nothing when combined.
  TypedAttr getIdentity() const { return identity; }

  bool isFloatSum() const;

  /// The op that combines, which is the select of a maximum that skips NaN.
  Operation *getOp() const { return op; }

  /// Builds the combination of two scalars, or of two vectors lane by lane.
  Value build(OpBuilder &b, Location loc, Value lhs, Value rhs) const;

private:
  Combiner(Operation *op, Value term, TypedAttr identity)
      : op(op), term(term), identity(identity) {}

  Operation *op;
  Value term;
  TypedAttr identity;
};

/// Builds a maximum that skips a NaN in `term`, which is one instruction on
/// every target, unlike `arith.maximumf` and `arith.maxnumf`.
Value buildPlainMaximum(OpBuilder &b, Location loc, Value term,
                        Value accumulator);

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_COMBINER_H
