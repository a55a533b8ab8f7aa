//===- Passes.td - Passes of lib/Schedule ------------------*- tablegen -*-===//

#ifndef INGOT_SCHEDULE_PASSES_TD
#define INGOT_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // INGOT_SCHEDULE_PASSES_TD
