//===- Generics.h - Recognising and editing generic ops ---------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_GENERICS_H
#define INGOT_LIB_RAISE_GENERICS_H

#include "ingot/Analysis/View.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// Returns whether `op` computes each element of its one result, in order, from
/// its inputs alone.
bool isElementwiseGeneric(linalg::GenericOp op);

/// Returns the scalar that the body of `op` yields for its first result.
Value getYielded(linalg::GenericOp op);

/// Returns whether only one operand reads `tensor`, perhaps through a view.
bool hasOneReader(Value tensor);

/// A generic that folds one scalar of each iteration into its one result.
struct Accumulation {
  /// Recognises the op that defines `tensor`, if its destination is filled with
  /// a float constant.
  static std::optional<Accumulation> match(Value tensor);

  linalg::GenericOp op;
  /// What takes the running result and `element`, and gives the next.
  Operation *combiner;
  Value element;
  APFloat initial;
};

/// Converts a float to the float type `type`.
Value buildFloatCast(OpBuilder &b, Location loc, Value scalar, Type type);

/// Builds a copy of `tensor` whose elements have the float type `element`,
/// unless they already do.
Value buildTensorCast(OpBuilder &b, Location loc, Value tensor, Type element);

/// Erases the scalar ops and the inputs that an elementwise `op` does not need.
void pruneElementwise(linalg::GenericOp op);

/// Makes the users of `from` use `to`, which is no view, and has the same
/// elements in the same order but perhaps another shape.
void replaceWithReshape(OpBuilder &b, Value from, Value to);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_GENERICS_H
