//===- Launches.h - The host's calls of a GPU's runtime ---------*- C++ -*-===//
//
// lib/Runtime/Gpu/Queue.c defines these functions. Each puts work on a queue,
// which stands where a CPU's host function has its executor.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_HOST_LAUNCHES_H
#define INGOT_LIB_HOST_LAUNCHES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// A launch has 4 KB of parameters, and the last is the number of its first
/// task.
constexpr size_t kMaxLaunchOperands = 4096 / sizeof(uint64_t) - 1;

/// Builds the call that sets the device's status `word` to success.
void buildClearStatus(OpBuilder &b, Location loc, Value queue, Value word);

/// Turns each copy in `host` into work on `queue`. Reports any other access to
/// the device's memory.
LogicalResult lowerDeviceAccesses(func::FuncOp host, Value queue);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_LAUNCHES_H
