//===- Passes.td - Passes of lib/Raise ---------------------*- tablegen -*-===//

#ifndef INGOT_RAISE_PASSES_TD
#define INGOT_RAISE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_RAISE_PASSES_TD
