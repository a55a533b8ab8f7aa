//===- Sequential.h - Ops that are scalar loops -----------------*- C++ -*-===//
//
// Each element of these depends on the one before.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LOWERING_SEQUENTIAL_H
#define INGOT_LOWERING_SEQUENTIAL_H

#include "ingot/Lowering/TensorBuilder.h"

namespace mlir::ingot::lowering {

/// Returns where an element of `updates` goes in the data, from its indices.
using Locator = function_ref<SmallVector<Scalar>(Scalars)>;

/// Returns `data` after each of `updates` has replaced an element, or has been
/// combined with it.
Tensor scatter(TensorBuilder &b, Tensor data, Tensor updates,
               std::optional<Reduction> kind, Locator locate);

/// Returns the row-major positions of the elements of `x` that are not zero.
Tensor findNonZero(TensorBuilder &b, Tensor x);

/// Returns the index along `axis` of a row-major position in `shape`.
Scalar unflatten(TensorBuilder &b, Scalar position, ArrayRef<Extent> shape,
                 Scalar axis);

/// NumPy's `nonzero`: a row of indices for each axis.
Tensor listNonZero(TensorBuilder &b, Tensor x);

/// An exclusive total leaves out its own element, so the first is `identity`.
Tensor buildRunningTotals(TensorBuilder &b, Tensor x, int64_t axis,
                          bool isExclusive, bool isReversed, double identity,
                          function_ref<Scalar(Scalar, Scalar)> add);

/// Returns the `k` most extreme elements along `axis` in order, and their
/// indices. It takes a pass over a row for each.
Tensors findTop(TensorBuilder &b, Tensor x, int64_t axis, const Extent &k,
                bool isLargest);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_SEQUENTIAL_H
