//===- Indices.h - Ops that compute with indices ----------------*- C++ -*-===//

#ifndef INGOT_LOWERING_INDICES_H
#define INGOT_LOWERING_INDICES_H

#include "ingot/Lowering/TensorBuilder.h"

namespace mlir::ingot::lowering {

/// Slices as Python does: a bound may count from the end, and is clamped. But a
/// backward slice from before the first element starts at that element.
Tensor sliceAxis(TensorBuilder &b, Tensor x, int64_t axis, Extent start,
                 Extent end, int64_t step);

/// One size may be -1, and is then what the others leave.
Tensor reshapeInferring(TensorBuilder &b, Tensor x, Shape shape);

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
