//===- Passes.td - Passes of lib/Import --------------------*- tablegen -*-===//

#ifndef INGOT_IMPORT_PASSES_TD
#define INGOT_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_IMPORT_PASSES_TD
