//===- TosaBuilder.h - The pieces of a lowered TOSA op ----------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H
#define INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H

#include "ingot/Lowering/GenericBuilder.h"

namespace mlir::ingot::from_tosa {

using lowering::Access;
using lowering::Sizes;

/// Builds the lowerings of the ops of one block, in order.
class TosaBuilder : public lowering::GenericBuilder {
public:
  TosaBuilder(Location loc, DenseMap<Value, Shape> &shapes)
      : GenericBuilder(loc), shapes(shapes) {}
  /// Starts with what `outer` knows, for a region that it dominates.
  TosaBuilder(Location loc, const TosaBuilder &outer)
      : GenericBuilder(loc, outer.sizes), shapes(outer.shapes) {}

  /// Starts on the lowering of `op`.
  void moveTo(Operation *op);

  /// Starts an error about the op.
  InFlightDiagnostic refuse();

  /// Returns whether the op takes its integer inputs as unsigned.
  bool isUnsigned() const { return getFlag("input_unsigned"); }
  bool isResultUnsigned() const { return getFlag("output_unsigned"); }

  /// Returns the elements of a `!tosa.shape` operand.
  FailureOr<Shape> getShapeOperand(Value shape);

  /// The same, for an operand that must be known at compile time.
  FailureOr<SmallVector<int64_t>> getConstantShape(Value shape);

  /// Converts each element of `tensor`, if it has another type than `element`.
  Value convertTensor(Value tensor, Type element);

  /// Extends or truncates a scalar, or converts between integer and float.
  Value convert(Value scalar, Type type, bool isUnsigned = false);

  /// Returns the only element of `tensor`, as a constant if it is one.
  Value getScalar(Value tensor);

  /// Returns an input element in the wider `type`, less its zero point.
  Value widen(Value element, Type type, Value zeroPoint);

  /// Builds an integer, index or float constant.
  Value getConstant(Type type, int64_t value);

  /// What each `!tosa.shape` so far holds.
  DenseMap<Value, Shape> &shapes;

private:
  bool getFlag(StringRef name) const;

  Operation *subject = nullptr;
};

/// Returns whether `tensor` is a constant that holds only zeros.
bool isZeroTensor(Value tensor);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H
