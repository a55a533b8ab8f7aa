//===- TileChain.h - Several kernels, band by band --------------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_TILECHAIN_H
#define INGOT_LIB_TILE_TILECHAIN_H

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ingot {

/// Puts `kernel` on buffers, or reports that its groups are no chain.
LogicalResult tileChain(func::FuncOp kernel, ScheduleAttr schedule);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_TILECHAIN_H
