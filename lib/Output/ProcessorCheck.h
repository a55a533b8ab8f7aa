//===- ProcessorCheck.h - An error in place of SIGILL -----------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_PROCESSORCHECK_H
#define INGOT_LIB_OUTPUT_PROCESSORCHECK_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::ingot {

/// A version of NAME_run or NAME_run_ex, and the x86 features that it needs.
struct ProcessorChoice {
  llvm::Function *run;
  StringRef features;
};

/// Adds a function that takes the name of the last of `choices`. It jumps to
/// the first that the processor can run, or returns INGOT_ERROR_PROCESSOR.
void addProcessorCheck(ArrayRef<ProcessorChoice> choices);

/// Lets `function` run on any x86-64 processor, and those that it calls.
void keepToBaseline(llvm::Function &function);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_PROCESSORCHECK_H
