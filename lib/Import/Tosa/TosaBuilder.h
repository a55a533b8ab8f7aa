//===- TosaBuilder.h - The pieces of a lowered TOSA op ----------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H
#define INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H

#include "Sizes.h"
#include "ingot/Analysis/View.h"

namespace mlir::ingot::from_tosa {

/// An input of a generic, and the element of it that an iteration reads.
struct Access {
  Value tensor;
  SmallVector<AffineExpr> indices;
};

/// Builds the lowerings of the ops of one block, in order.
class TosaBuilder : public ImplicitLocOpBuilder {
public:
  /// Computes a scalar from one element of each input.
  using Body = function_ref<Value(ValueRange elements)>;

  TosaBuilder(Location loc, DenseMap<Value, Shape> &shapes)
      : ImplicitLocOpBuilder(loc, loc.getContext()), sizes(*this),
        shapes(shapes) {}
  /// Starts with what `outer` knows, for a region that it dominates.
  TosaBuilder(Location loc, const TosaBuilder &outer)
      : ImplicitLocOpBuilder(loc, loc.getContext()), sizes(*this, outer.sizes),
        shapes(outer.shapes) {}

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

  /// Returns the loops from `first` on, as indices.
  SmallVector<AffineExpr> getLoops(size_t count, size_t first = 0);

  /// Returns an access that reads `tensor` as if it had been broadcast to
  /// `shape`, along which it has `loops`.
  Access broadcast(Value tensor, ArrayRef<Extent> shape,
                   ArrayRef<AffineExpr> loops);

  /// Builds a generic with one parallel loop for each axis of `shape`.
  Value buildMap(ArrayRef<Extent> shape, Type element, ArrayRef<Access> inputs,
                 Body body);

  /// Builds a generic that has `reductions` more loops after those. The last of
  /// the elements that `body` gets is the accumulator, at first `identity`.
  Value buildReduction(ArrayRef<Extent> shape, size_t reductions,
                       TypedAttr identity, ArrayRef<Access> inputs, Body body);

  /// Builds a `tensor.pad` unless all of `padding`, which has a low and a high
  /// amount for each axis, is zero.
  Value buildPad(Value tensor, ArrayRef<int64_t> padding, Value scalar);
  Value buildDynamicPad(Value tensor, ArrayRef<Extent> padding, Value scalar);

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

  Sizes sizes;
  /// What each `!tosa.shape` so far holds.
  DenseMap<Value, Shape> &shapes;

private:
  bool getFlag(StringRef name) const;
  Value buildGeneric(Value destination, size_t reductions,
                     ArrayRef<Access> inputs, Body body);

  Operation *subject = nullptr;
};

/// Returns whether `tensor` is a constant that holds only zeros.
bool isZeroTensor(Value tensor);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_TOSABUILDER_H
