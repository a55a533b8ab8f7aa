//===- DeadOps.h - Erase what nothing needs ---------------------*- C++ -*-===//

#ifndef INGOT_NORMALIZE_DEADOPS_H
#define INGOT_NORMALIZE_DEADOPS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::ingot {

/// Erases the ops within `scope` that nothing needs.
void eraseDeadOps(Operation *scope);

} // namespace mlir::ingot

#endif // INGOT_NORMALIZE_DEADOPS_H
