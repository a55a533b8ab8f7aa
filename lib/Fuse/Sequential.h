//===- Sequential.h - Scalar and vector code that is a kernel ---*- C++ -*-===//

#ifndef INGOT_LIB_FUSE_SEQUENTIAL_H
#define INGOT_LIB_FUSE_SEQUENTIAL_H

#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// Returns whether `op` is a loop that only changes parts of its tensors, as a
/// scatter does. As one kernel it does that in place; the host would copy them
/// in each iteration.
bool isInPlaceLoop(Operation *op);

/// Returns whether all results of `op` are vectors. The host has none, so such
/// an op is repeated in each kernel that needs it.
bool givesVectors(Operation *op);

/// Returns whether `op` turns vectors into a tensor or a scalar.
bool endsVectorCode(Operation *op);

/// Gives `fused` its own copy of the ops that compute the vectors that it uses.
void copyVectorCodeInto(FusedOp fused);

} // namespace mlir::ingot

#endif // INGOT_LIB_FUSE_SEQUENTIAL_H
