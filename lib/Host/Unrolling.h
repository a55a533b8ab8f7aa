//===- Unrolling.h - Small tensors as scalars -------------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_UNROLLING_H
#define INGOT_LIB_HOST_UNROLLING_H

#include "mlir/IR/Builders.h"

namespace mlir::ingot {

/// Returns whether `tensor` has a few elements, of a type that any host has.
bool isUnrollable(Value tensor);

/// Returns whether a few scalar ops give the results of `op` from the elements
/// of its operands.
bool isUnrollable(Operation *op);

/// Computes each element of some tensors as a scalar of its own.
class Unroller {
public:
  /// Builds the elements of the results of `op`, or replaces it if it
  /// is a `tensor.extract`. Its operands must have been unrolled.
  void unroll(Operation *op);

private:
  using Elements = SmallVector<Value>;

  Elements unrollView(Value view);
  void unrollStructured(OpBuilder &b, Operation *op);
  Value buildRead(OpBuilder &b, Value tensor, ValueRange indices);

  /// In row-major order.
  DenseMap<Value, Elements> elements;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_UNROLLING_H
