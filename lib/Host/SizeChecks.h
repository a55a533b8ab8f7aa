//===- SizeChecks.h - Checks on the arithmetic of sizes ---------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_SIZECHECKS_H
#define INGOT_LIB_HOST_SIZECHECKS_H

#include "mlir/IR/Builders.h"

namespace mlir::ingot {

/// Builds a requirement that `size` is within the bound.
void buildAtLeast(OpBuilder &b, Value size, int64_t low);
void buildAtMost(OpBuilder &b, Value size, int64_t high);

/// If `op` divides integers, puts before it the checks that it does not trap.
void guardDivision(Operation *op);

/// Returns whether `op` adds, subtracts or multiplies indices.
bool mayOverflow(Operation *op);

/// Puts before such an `op` the checks that it does not wrap.
void guardOverflow(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_SIZECHECKS_H
