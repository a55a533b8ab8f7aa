//===- Passes.h - Passes of lib/Host ----------------------------*- C++ -*-===//

#ifndef INGOT_HOST_PASSES_H
#define INGOT_HOST_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Host/Passes.h.inc"

void addPlanPasses(OpPassManager &pm);
void addLLVMPasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_HOST_PASSES_H
