//===- Passes.h - Lower arithmetic to instructions --------------*- C++ -*-===//

#ifndef INGOT_MATH_PASSES_H
#define INGOT_MATH_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Math/Passes.h.inc"

/// Rewrites the `arith` and `math` ops on scalars and vectors in a module's
/// functions to those that LLVM compiles without calling a library. The result
/// may hold `scf` loops, and casts that the conversion to LLVM reconciles.
void addMathPasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_MATH_PASSES_H
