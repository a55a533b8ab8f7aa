//===- InPlace.h - Kernels that update a tensor -----------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTLINE_INPLACE_H
#define INGOT_LIB_OUTLINE_INPLACE_H

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {

/// If `fused` only inserts into a tensor that its loop carries and that nothing
/// else reads, makes it write only what it inserts, and returns that tensor for
/// its destination. Otherwise returns null.
Value makeInPlace(FusedOp fused);

/// Returns the op with which the nest of a group writes `result` into some
/// columns of a matrix, or null. Its kernel leaves the other columns alone.
tensor::InsertSliceOp getColumnsWrite(OpResult result);

/// Returns the destination of `insert`, which gets an empty one instead.
Value takeDestination(tensor::InsertSliceOp insert);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTLINE_INPLACE_H
