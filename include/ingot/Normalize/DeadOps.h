//===- DeadOps.h - Erase what nothing needs ---------------------*- C++ -*-===//

#ifndef INGOT_NORMALIZE_DEADOPS_H
#define INGOT_NORMALIZE_DEADOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// Erases the ops within `scope` that nothing needs.
void eraseDeadOps(Operation *scope);

/// Erases the input `index` of `op`, whose element must have no use.
void eraseInput(linalg::GenericOp op, int64_t index);

} // namespace mlir::ingot

#endif // INGOT_NORMALIZE_DEADOPS_H
