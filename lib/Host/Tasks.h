//===- Tasks.h - Kernels as C functions -------------------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_TASKS_H
#define INGOT_LIB_HOST_TASKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ingot {

/// Returns whether an operand of `type` fits one 64-bit word of a task's
/// `args`.
bool isTaskOperand(Type type);

/// Replaces `kernel` by an `ingot_task` of the same name, whose `args` is an
/// array with one word for each operand of a dispatch.
void replaceWithTask(func::FuncOp kernel);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_TASKS_H
