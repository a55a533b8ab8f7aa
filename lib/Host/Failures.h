//===- Failures.h - How generated code reports an error ---------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_FAILURES_H
#define INGOT_LIB_HOST_FAILURES_H

#include "ingot/Runtime/Abi.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::ingot {

/// Builds the `i32` constant for `status`.
Value buildStatus(OpBuilder &b, Location loc, ingot_status status);

/// Builds a `cf.assert` that ends its function with `status`, unless
/// `condition` is known to hold.
void buildRequirement(OpBuilder &b, Location loc, Value condition,
                      ingot_status status, StringRef message);

/// Returns the status with which `assertion` ends its function.
ingot_status getFailureStatus(cf::AssertOp assertion);

/// Builds a store of `status` to a kernel's status word, which other workers
/// may be writing too.
void buildReport(OpBuilder &b, Location loc, Value status, Value word);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_FAILURES_H
