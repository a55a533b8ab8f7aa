//===- Parts.h - Modules that LLVM can compile side by side -----*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_PARTS_H
#define INGOT_LIB_OUTPUT_PARTS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::ingot {

/// Moves kernels from `module`, which is in the LLVM dialect, to modules of
/// their own, and leaves hidden declarations. The last kernels stay unless the
/// host may be oversized, so a small model gives no parts. The cut depends on
/// the code alone, so the output does not depend on the number of cores.
SmallVector<OwningOpRef<ModuleOp>> splitOffKernels(ModuleOp module);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_PARTS_H
