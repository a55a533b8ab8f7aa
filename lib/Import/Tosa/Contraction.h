//===- Contraction.h - What the convolutions share --------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_CONTRACTION_H
#define INGOT_LIB_IMPORT_TOSA_CONTRACTION_H

#include "TosaBuilder.h"

namespace mlir::ingot::from_tosa {

/// One side of a product.
struct Factor {
  Access access;
  Value zeroPoint;
};

/// Builds the sums of products, in the type that accumulates for `op`.
Value buildProducts(TosaBuilder &b, Operation *op, ArrayRef<Extent> shape,
                    size_t reductions, const Factor &lhs, const Factor &rhs);

/// Adds `bias` along the last axis of `sums`, and narrows them to `element`.
FailureOr<Value> buildBias(TosaBuilder &b, Value sums, Value bias,
                           Type element);

/// Returns the sizes of the filters of a convolution.
FailureOr<SmallVector<int64_t>> getFilterShape(TosaBuilder &b, Value filters);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_CONTRACTION_H
