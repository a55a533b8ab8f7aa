//===- Passes.h - Passes of lib/Raise ---------------------------*- C++ -*-===//

#ifndef INGOT_RAISE_PASSES_H
#define INGOT_RAISE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Raise/Passes.h.inc"

void addRaisePasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_RAISE_PASSES_H
