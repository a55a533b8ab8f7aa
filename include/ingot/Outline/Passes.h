//===- Passes.h - Passes that make kernels functions ------------*- C++ -*-===//

#ifndef INGOT_OUTLINE_PASSES_H
#define INGOT_OUTLINE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Outline/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_OUTLINE_PASSES_H
