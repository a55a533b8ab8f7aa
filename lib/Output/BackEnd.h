//===- BackEnd.h - What LLVM is told about each architecture ----*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_BACKEND_H
#define INGOT_LIB_OUTPUT_BACKEND_H

#include "ingot/Target/Target.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::ingot {

/// Returns LLVM's machine for `target`, or null after an error at `loc`. `cpu`
/// replaces the target's processor, unless it is empty.
std::unique_ptr<llvm::TargetMachine> createMachine(const Target &target,
                                                   StringRef cpu, Location loc);

/// Returns the features that code from `machine` may use, separated by commas.
std::string listFeatures(const llvm::TargetMachine &machine);

/// Records in `code` what a compiler that reads it as text must know.
void describeMachine(llvm::Module &code, const llvm::TargetMachine &machine);

/// Gives `function` the processor of `machine` and the vectors of `target`.
void describeMachine(llvm::Function &function,
                     const llvm::TargetMachine &machine, const Target &target);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_BACKEND_H
