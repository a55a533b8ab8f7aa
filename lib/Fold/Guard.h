//===- Guard.h - Which terms of a reduction count ---------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_GUARD_H
#define INGOT_LIB_FOLD_GUARD_H

#include "IndexCode.h"

namespace mlir::ingot {

/// Builds, at the end of the body of the reduction `op`, a condition without
/// which an iteration leaves the accumulator as it is. Returns null if every
/// iteration may change it.
Value buildGuard(linalg::GenericOp op);

/// Returns sets of loops that no comparison in `guard` joins through a
/// reduction loop, each with the parallel loops that its comparisons use. A
/// comparison that would make a set too large to evaluate is left out.
SmallVector<LoopSet> partitionGuard(linalg::GenericOp op, const IndexCode &code,
                                    Value guard, LoopSet reductions);

/// Builds a condition on the loops `set` alone that holds wherever `guard`
/// does, by assuming the best of every other comparison.
Value buildProjection(linalg::GenericOp op, const IndexCode &code, Value guard,
                      LoopSet set);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_GUARD_H
