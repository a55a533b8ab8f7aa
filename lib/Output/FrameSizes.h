//===- FrameSizes.h - The stack frames that LLVM lays out -------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_FRAMESIZES_H
#define INGOT_LIB_OUTPUT_FRAMESIZES_H

#include "StackUsage.h"

namespace llvm {
class Pass;
} // namespace llvm

namespace mlir::ingot {

/// Returns a machine pass that gives `stack` the size of each finished frame.
llvm::Pass *createRecordFrameSizesPass(StackUsage &stack);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_FRAMESIZES_H
