//===- KernelSignature.h - From tensors to buffers --------------*- C++ -*-===//

#ifndef INGOT_TILE_KERNELSIGNATURE_H
#define INGOT_TILE_KERNELSIGNATURE_H

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {

/// Returns the schedule of a tuned `kernel` that is still on tensors, or null.
ScheduleAttr getScheduleToApply(func::FuncOp kernel);

/// Reports that `schedule`, which may have been edited, is none for `kernel`.
void refuseSchedule(func::FuncOp kernel, ScheduleAttr schedule);

/// Gives `kernel` a flat buffer argument after each tensor argument, and one at
/// the end for each result. Returns the buffer of each of those tensors.
IRMapping addBufferArguments(func::FuncOp kernel);

/// Removes the results of `kernel`, the code that only they needed, and its
/// tensor arguments, which nothing else may use by then.
void dropTensors(func::FuncOp kernel);

} // namespace mlir::ingot

#endif // INGOT_TILE_KERNELSIGNATURE_H
