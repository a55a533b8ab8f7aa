//===- Recomputation.h - Computing a scalar somewhere else ------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_RECOMPUTATION_H
#define INGOT_LIB_HOST_RECOMPUTATION_H

#include "ingot/Analysis/Extent.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {

/// Copies the ops that compute scalars to a builder's insertion point, each at
/// most once, and folds them on the way. This is how a size gets from a kernel
/// to its dispatch, or from the middle of a function to its start.
class Recomputation {
public:
  explicit Recomputation(OpBuilder &builder) : builder(builder) {}

  /// Lets each scalar in `to` stand for its counterpart in `from`.
  void map(ValueRange from, ValueRange to);

  /// Returns the copy of `value`, or null if it depends on anything but mapped
  /// values and constants.
  Value get(Value value);

  /// Returns the copies of `sizes`, or reports at `loc` that one has none.
  FailureOr<Shape> getSizes(Location loc, ArrayRef<OpFoldResult> sizes);

  /// Returns the most bytes that `alloc` takes, or reports why that is unknown.
  FailureOr<Extent> getBytes(memref::AllocOp alloc);

private:
  void copy(Operation *op);

  OpBuilder &builder;
  DenseMap<Value, Value> copies;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_RECOMPUTATION_H
