//===- Passes.h - Passes of lib/Normalize -----------------------*- C++ -*-===//

#ifndef INGOT_NORMALIZE_PASSES_H
#define INGOT_NORMALIZE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Normalize/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_NORMALIZE_PASSES_H
