//===- Evaluator.h - Elements that are known before a call ------*- C++ -*-===//

#ifndef INGOT_LOWERING_EVALUATOR_H
#define INGOT_LOWERING_EVALUATOR_H

#include "ingot/Lowering/GenericBuilder.h"

namespace mlir::linalg {
class GenericOp;
} // namespace mlir::linalg

namespace mlir::ingot::lowering {

/// Finds elements of tensors that follow from constants and shapes alone.
///
/// Models compute shapes with their ordinary ops. They are lowered like any
/// other, and an op that needs a shape asks here for its elements, which
/// interprets the ops that were built. So every op works in a shape, with no
/// second definition, and the tensors that only held shapes are left dead.
class Evaluator {
public:
  explicit Evaluator(GenericBuilder &b) : b(b) {}

  /// Starts with what `outer` knows, for a region that it dominates.
  Evaluator(GenericBuilder &b, const Evaluator &outer)
      : b(b), elements(outer.elements), extents(outer.extents) {}

  /// Returns the element at a row-major position of `tensor`: a constant, or
  /// scalar arithmetic on sizes. Returns null if it depends on data.
  Value getElement(Value tensor, int64_t position);

  /// Returns a signed integer as a size, in the form in which `Sizes` sees that
  /// two are equal.
  Extent getExtent(Value integer);

  /// Exporters write the extremes of int64 for "no limit". This is still beyond
  /// any size, but leaves room for sums.
  static constexpr int64_t kLimit = int64_t{1} << 60;
  static int64_t limit(int64_t integer) {
    return std::clamp(integer, -kLimit, kLimit);
  }

private:
  /// One iteration of a generic: its loops, and the values found so far.
  struct Iteration {
    Operation *generic;
    SmallVector<int64_t> loops;
    DenseMap<Value, Value> values;
  };

  Value findElement(Value tensor, int64_t position);
  Value findElementAt(Value tensor, ArrayRef<int64_t> indices);
  Value computeElement(Value tensor, int64_t position);
  Value computeGeneric(linalg::GenericOp op, ArrayRef<int64_t> indices);
  Value findScalar(Value value, Iteration &iteration);
  Value computeScalar(Value value, Iteration &iteration);
  std::optional<bool> decide(Operation *comparison);
  Extent computeExtent(Value integer);

  GenericBuilder &b;
  DenseMap<std::pair<Value, int64_t>, Value> elements;
  DenseMap<Value, Extent> extents;
  int64_t depth = 0;
  int64_t steps = 0;
};

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_EVALUATOR_H
