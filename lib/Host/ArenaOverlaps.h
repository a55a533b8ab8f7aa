//===- ArenaOverlaps.h - Live buffers do not overlap ------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_ARENAOVERLAPS_H
#define INGOT_LIB_HOST_ARENAOVERLAPS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Numbers the views of the arena. Without it, CSE would merge buffers that
/// take turns in one place, and their lifetimes with them.
constexpr StringLiteral kBufferNumber = "ingot.buffer";

/// Returns the uses of `buffer`, and of the views and casts of it.
SmallVector<OpOperand *> collectUses(Value buffer);

/// Reports two numbered views of the arena of `host` that are in use at once,
/// unless they are apart for all dimensions, and a view that is not within the
/// arena.
LogicalResult verifyArena(ModuleOp module, func::FuncOp host);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_ARENAOVERLAPS_H
