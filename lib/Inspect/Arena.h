//===- Arena.h - Where buffers lie, and when --------------------*- C++ -*-===//

#ifndef INGOT_LIB_INSPECT_ARENA_H
#define INGOT_LIB_INSPECT_ARENA_H

#include "ingot/Inspect/Plan.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ingot::inspect {

/// Reads the buffers of the planned function `host`, for the sizes and the
/// workers that the report's `arena_bytes` is for.
Arena readArena(func::FuncOp host);

} // namespace mlir::ingot::inspect

#endif // INGOT_LIB_INSPECT_ARENA_H
