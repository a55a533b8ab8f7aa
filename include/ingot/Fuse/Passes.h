//===- Passes.h - Passes that form kernels ----------------------*- C++ -*-===//

#ifndef INGOT_FUSE_PASSES_H
#define INGOT_FUSE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Fuse/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_FUSE_PASSES_H
