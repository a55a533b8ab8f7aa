//===- Passes.td - Passes of lib/Outline -------------------*- tablegen -*-===//

#ifndef INGOT_OUTLINE_PASSES_TD
#define INGOT_OUTLINE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_OUTLINE_PASSES_TD
