//===- Passes.h - Passes of lib/Raise ---------------------------*- C++ -*-===//

#ifndef INGOT_RAISE_PASSES_H
#define INGOT_RAISE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Raise/Passes.h.inc"

/// Adds the passes that fold constants, and that find softmax, norms and
/// attention. They take and leave the normal form.
void addRaisePasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_RAISE_PASSES_H
