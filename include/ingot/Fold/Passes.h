//===- Passes.h - Passes of lib/Fold ----------------------------*- C++ -*-===//

#ifndef INGOT_FOLD_PASSES_H
#define INGOT_FOLD_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Fold/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_FOLD_PASSES_H
