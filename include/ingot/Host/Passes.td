//===- Passes.td - Passes of lib/Host ----------------------*- tablegen -*-===//

#ifndef INGOT_HOST_PASSES_TD
#define INGOT_HOST_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_HOST_PASSES_TD
