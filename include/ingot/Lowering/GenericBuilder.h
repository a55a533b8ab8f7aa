//===- GenericBuilder.h - What importers build ops from ---------*- C++ -*-===//

#ifndef INGOT_LOWERING_GENERICBUILDER_H
#define INGOT_LOWERING_GENERICBUILDER_H

#include "ingot/Analysis/View.h"
#include "ingot/Lowering/Sizes.h"

namespace mlir::ingot::lowering {

/// An input of a generic, and the element of it that an iteration reads.
struct Access {
  Value tensor;
  SmallVector<AffineExpr> indices;
};

/// Builds generics of symbolic sizes into one block, in order.
class GenericBuilder : public ImplicitLocOpBuilder {
public:
  /// Computes a scalar from one element of each input.
  using Body = function_ref<Value(ValueRange elements)>;

  explicit GenericBuilder(Location loc)
      : ImplicitLocOpBuilder(loc, loc.getContext()), sizes(*this) {}
  GenericBuilder(Location loc, const Sizes &outer)
      : ImplicitLocOpBuilder(loc, loc.getContext()), sizes(*this, outer) {}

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

  Sizes sizes;

private:
  Value buildGeneric(Value destination, size_t reductions,
                     ArrayRef<Access> inputs, Body body);
};

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_GENERICBUILDER_H
