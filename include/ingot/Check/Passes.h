//===- Passes.h - Passes that make a reference ------------------*- C++ -*-===//

#ifndef INGOT_CHECK_PASSES_H
#define INGOT_CHECK_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Check/Passes.h.inc"

/// Takes an imported model to where the stage `schedule` would, without any of
/// the passes that make it fast. Each op is then a generic kernel.
void addReferencePasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_CHECK_PASSES_H
