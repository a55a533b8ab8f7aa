//===- InputDependence.h - What the inputs decide ---------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_INPUTDEPENDENCE_H
#define INGOT_ANALYSIS_INPUTDEPENDENCE_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::ingot {

/// Tells the values of a function that depend on the elements of its arguments
/// from those that follow from constants and sizes alone.
class InputDependence {
public:
  explicit InputDependence(Operation *function);

  bool contains(Value value) const { return values.contains(value); }

  /// Returns whether `op` computes a tensor that depends on an input, and does
  /// not just view one.
  bool isComputedBy(Operation *op) const;

private:
  DenseSet<Value> values;
};

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_INPUTDEPENDENCE_H
