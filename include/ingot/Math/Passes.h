//===- Passes.h - Passes of lib/Math ----------------------------*- C++ -*-===//

#ifndef INGOT_MATH_PASSES_H
#define INGOT_MATH_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Math/Passes.h.inc"

void addMathPasses(OpPassManager &pm);

} // namespace mlir::ingot

#endif // INGOT_MATH_PASSES_H
