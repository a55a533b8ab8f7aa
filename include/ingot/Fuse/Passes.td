//===- Passes.td - Passes of lib/Fuse ----------------------*- tablegen -*-===//

#ifndef INGOT_FUSE_PASSES_TD
#define INGOT_FUSE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_FUSE_PASSES_TD
