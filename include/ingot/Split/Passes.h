//===- Passes.h - Passes that split reductions ------------------*- C++ -*-===//

#ifndef INGOT_SPLIT_PASSES_H
#define INGOT_SPLIT_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Split/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_SPLIT_PASSES_H
