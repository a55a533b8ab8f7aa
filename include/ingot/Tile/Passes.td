//===- Passes.td - Passes of lib/Tile ----------------------*- tablegen -*-===//

#ifndef INGOT_TILE_PASSES_TD
#define INGOT_TILE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_TILE_PASSES_TD
