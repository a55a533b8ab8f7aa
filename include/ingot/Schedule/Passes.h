//===- Passes.h - Passes that choose schedules ------------------*- C++ -*-===//

#ifndef INGOT_SCHEDULE_PASSES_H
#define INGOT_SCHEDULE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Schedule/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_PASSES_H
