//===- Mma.h - A subgroup's matrix instructions -----------------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_MMA_H
#define INGOT_LIB_GPUTILE_MMA_H

#include "BlockBuilder.h"

namespace mlir::ingot {

/// Builds an `ldmatrix` of four 8x8 squares of 16-bit elements from a shared
/// buffer, and returns a pair of elements of each as an `i32`. Each lane gives
/// the `position` of one row, in such elements.
Scalars loadSquares(BlockBuilder &b, Value buffer, const Index &position,
                    bool transposed);

/// Builds an m16n8k16 `mma.sync` on four and two such pairs of `element`, and
/// returns the four new `sums`.
Scalars buildMma(BlockBuilder &b, Type element, Scalars lhs, Scalars rhs,
                 ArrayRef<Value> sums);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_MMA_H
