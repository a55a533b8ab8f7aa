//===- HoistSizes.h - Keep sizes out of scalar code -------------*- C++ -*-===//

#ifndef INGOT_NORMALIZE_HOISTSIZES_H
#define INGOT_NORMALIZE_HOISTSIZES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// Moves each `tensor.dim` in the body of `op` in front of it, if it can run
/// there. Only the host knows the sizes of tensors, so a body that asks for one
/// is no scalar code that a tuned kernel takes.
void hoistSizes(linalg::GenericOp op);

} // namespace mlir::ingot

#endif // INGOT_NORMALIZE_HOISTSIZES_H
