//===- Instrumentation.h - Sanitizers' checks in LLVM IR --------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_INSTRUMENTATION_H
#define INGOT_LIB_OUTPUT_INSTRUMENTATION_H

#include "ingot/Output/Output.h"
#include "llvm/IR/PassManager.h"

namespace mlir::ingot {

/// Marks `function` for `sanitizer`. This must come before optimisation, which
/// would otherwise add loads that the program does not make.
void markForSanitizer(llvm::Function &function, Sanitizer sanitizer);

/// Adds the passes that check every access of the marked functions.
void addSanitizerPasses(llvm::ModulePassManager &passes, Sanitizer sanitizer);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_INSTRUMENTATION_H
