//===- Passes.td - Passes of lib/Math ----------------------*- tablegen -*-===//

#ifndef INGOT_MATH_PASSES_TD
#define INGOT_MATH_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_MATH_PASSES_TD
