//===- Passes.td - Passes of lib/Vectorize -----------------*- tablegen -*-===//

#ifndef INGOT_VECTORIZE_PASSES_TD
#define INGOT_VECTORIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_VECTORIZE_PASSES_TD
