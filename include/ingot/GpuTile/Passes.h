//===- Passes.h - Passes that write a thread's code -------------*- C++ -*-===//

#ifndef INGOT_GPUTILE_PASSES_H
#define INGOT_GPUTILE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/GpuTile/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_GPUTILE_PASSES_H
