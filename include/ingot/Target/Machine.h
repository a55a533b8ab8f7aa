//===- Machine.h - What every LLVM back end is asked ------------*- C++ -*-===//

#ifndef INGOT_TARGET_MACHINE_H
#define INGOT_TARGET_MACHINE_H

#include "mlir/IR/Operation.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::ingot {

/// Returns the registered back end for `triple`, or null after an error.
const llvm::Target *findBackEnd(const llvm::Triple &triple, Location loc);

/// Returns `module`, which is in the LLVM dialect, as IR for `machine`, or null
/// after an error.
std::unique_ptr<llvm::Module> translateFor(const llvm::TargetMachine &machine,
                                           Operation *module,
                                           llvm::LLVMContext &context);

/// Runs LLVM's optimiser on `code`, except on functions that are `optnone`.
/// `prepare` may change the code, and add passes that follow LLVM's.
void optimizeFor(
    llvm::TargetMachine &machine, llvm::Module &code,
    function_ref<void(llvm::ModulePassManager &, llvm::ModuleAnalysisManager &)>
        prepare = {});

} // namespace mlir::ingot

#endif // INGOT_TARGET_MACHINE_H
