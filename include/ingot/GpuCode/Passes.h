//===- Passes.h - Passes that make device code ------------------*- C++ -*-===//

#ifndef INGOT_GPUCODE_PASSES_H
#define INGOT_GPUCODE_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::ingot {

/// What both vendors call the address space of shared memory.
constexpr unsigned kSharedAddressSpace = 3;

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "ingot/GpuCode/Passes.h.inc"

} // namespace mlir::ingot

#endif // INGOT_GPUCODE_PASSES_H
