//===- Passes.h - Passes that reach the normal form -------------*- C++ -*-===//

#ifndef INGOT_NORMALIZE_PASSES_H
#define INGOT_NORMALIZE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Normalize/Passes.h.inc"

/// Adds the passes that leave a module in the form that raising and fusion
/// expect: generics that read weights and each other through single views.
void addNormalizePasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_NORMALIZE_PASSES_H
