//===- Passes.h - Passes that make vector code ------------------*- C++ -*-===//

#ifndef INGOT_VECTORIZE_PASSES_H
#define INGOT_VECTORIZE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Vectorize/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_VECTORIZE_PASSES_H
