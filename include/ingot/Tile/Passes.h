//===- Passes.h - Passes that give kernels their loops ----------*- C++ -*-===//

#ifndef INGOT_TILE_PASSES_H
#define INGOT_TILE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Tile/Passes.h.inc"

/// Teaches upstream's bufferization about `ingot.view`.
void registerViewBufferization(DialectRegistry &registry);

} // namespace mlir::ingot

#endif // INGOT_TILE_PASSES_H
