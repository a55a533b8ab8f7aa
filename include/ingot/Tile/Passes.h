//===- Passes.h - Passes of lib/Tile ----------------------------*- C++ -*-===//

#ifndef INGOT_TILE_PASSES_H
#define INGOT_TILE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Tile/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_TILE_PASSES_H
