//===- Indices.h - Ops that compute with indices ----------------*- C++ -*-===//

#ifndef INGOT_LOWERING_INDICES_H
#define INGOT_LOWERING_INDICES_H

#include "ingot/Lowering/TensorBuilder.h"

namespace mlir::ingot::lowering {

/// What a backward slice has if it starts before the first element.
enum class EarlyStart : uint8_t { Nothing, FirstElement };

/// Slices as Python does: a bound may count from the end, and is clamped.
Tensor sliceAxis(TensorBuilder &b, Tensor x, int64_t axis, Extent start,
                 Extent end, int64_t step, EarlyStart early);

/// One size may be -1, and is then what the others leave.
Tensor reshapeInferring(TensorBuilder &b, Tensor x, Shape shape);

/// Resolves the -1 of a `shape` for `x` that is data, when the model is called.
Shape inferAtRunTime(TensorBuilder &b, Tensor x, Shape shape);

/// NumPy's `arange`, of three scalars.
Tensor buildRange(TensorBuilder &b, Tensor start, Tensor limit, Tensor delta);

/// Returns the indices along `axis` of `x`, in a shape that broadcasts to it.
Tensor buildPositions(TensorBuilder &b, Tensor x, int64_t axis);

/// Returns where along `axis` the first or the last extreme is. A NaN is the
/// most extreme of all. As two plain reductions, this vectorizes.
Tensor findExtreme(TensorBuilder &b, Tensor x, int64_t axis, Reduction kind,
                   bool takesLast);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_INDICES_H
