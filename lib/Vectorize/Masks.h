//===- Masks.h - The steps that canonicalize masked ops ---------*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_MASKS_H
#define INGOT_LIB_VECTORIZE_MASKS_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot {

/// Returns whether `mask` is a constant whose lanes all equal `value`.
bool isUniformMask(Value mask, bool value);

/// Returns `active` in the lanes of `read` that `mask` enables, and `inactive`
/// in the others.
Value selectReadLanes(ImplicitLocOpBuilder &b, vector::TransferReadOp read,
                      Value mask, Value active, Value inactive);

/// Makes `op` a constant if it is empty, or if loop bounds make it full.
void foldBoundedMask(vector::CreateMaskOp op);

/// Removes `op`, if the op in its region can do without it.
void unwrapMaskRegion(vector::MaskOp op);

/// Simplifies `op` if its own mask is all true or all false.
void foldUniformMask(Operation *op);

/// Replaces `op` if it reads what was just written under the same mask.
void forwardMaskedWrite(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_MASKS_H
