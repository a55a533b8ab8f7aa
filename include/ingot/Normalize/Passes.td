//===- Passes.td - Passes of lib/Normalize -----------------*- tablegen -*-===//

#ifndef INGOT_NORMALIZE_PASSES_TD
#define INGOT_NORMALIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_NORMALIZE_PASSES_TD
