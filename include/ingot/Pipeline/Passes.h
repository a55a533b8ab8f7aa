//===- Passes.h - Passes of the pipeline itself -----------------*- C++ -*-===//

#ifndef INGOT_PIPELINE_PASSES_H
#define INGOT_PIPELINE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/Pipeline/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_PIPELINE_PASSES_H
