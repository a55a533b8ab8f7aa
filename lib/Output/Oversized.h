//===- Oversized.h - Host functions too large to optimise -------*- C++ -*-===//
//
// Tables keep most host functions short. But thousands of branches, ports or
// run-time sizes are thousands of instructions, on which LLVM's optimiser and
// its register allocator take quadratic time. Each of them runs once in a call,
// so such a function is compiled as it stands.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_OUTPUT_OVERSIZED_H
#define INGOT_LIB_OUTPUT_OVERSIZED_H

#include "llvm/IR/PassManager.h"

namespace mlir::ingot {

/// Up to so many instructions, LLVM takes well under a second on any function.
constexpr unsigned kMaxHostInstructions = 2000;

/// Marks as `optnone` each function that the entry points call, and that is
/// still too large after a clean-up in linear time.
void markOversized(llvm::Module &code, llvm::ModuleAnalysisManager &analyses);

/// Returns whether `code` has such a function, and no kernel that would suffer
/// from a back end that does not optimise.
bool needsQuickBackEnd(const llvm::Module &code);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_OVERSIZED_H
