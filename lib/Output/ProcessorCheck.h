//===- ProcessorCheck.h - An error in place of SIGILL -----------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_PROCESSORCHECK_H
#define INGOT_LIB_OUTPUT_PROCESSORCHECK_H

#include "mlir/Support/LLVM.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::ingot {

/// Adds a function that takes the name of `run`, which is NAME_run or
/// NAME_run_ex. It calls `run` if the processor has all the x86 `features`, and
/// otherwise returns INGOT_ERROR_PROCESSOR.
void addProcessorCheck(llvm::Function &run, StringRef features);

/// Lets `function` run on any x86-64 processor, and those that it calls.
void keepToBaseline(llvm::Function &function);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_PROCESSORCHECK_H
