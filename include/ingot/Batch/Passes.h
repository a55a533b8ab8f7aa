//===- Passes.h - Passes that batch small computations ----------*- C++ -*-===//

#ifndef INGOT_BATCH_PASSES_H
#define INGOT_BATCH_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Batch/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_BATCH_PASSES_H
