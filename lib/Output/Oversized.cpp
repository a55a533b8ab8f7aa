//===- Oversized.cpp - Host functions too large to optimise ---------------===//

#include "Oversized.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/IPO/DeadArgumentElimination.h"
#include "llvm/Transforms/Scalar/DCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"

using namespace mlir;

/// Instruction selection takes a whole block at a time.
static constexpr unsigned kMaxInstructionsInBlock = 256;

/// Returns the entry points and all that they call. Kernels are only called
/// through pointers.
static llvm::SetVector<llvm::Function *> findHostFunctions(llvm::Module &code) {
  llvm::SetVector<llvm::Function *> found;
  for (llvm::Function &function : code)
    if (function.hasExternalLinkage() && function.hasDefaultVisibility())
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (llvm::Instruction &instruction : llvm::instructions(*found[next]))
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (llvm::Function *callee = call->getCalledFunction())
          found.insert(callee);
  return found;
}

static bool isOversized(const llvm::Function *function) {
  return function->getInstructionCount() > ingot::kMaxHostInstructions;
}

static void splitLongBlocks(llvm::Function &function) {
  llvm::SmallVector<llvm::Instruction *> starts;
  for (llvm::BasicBlock &block : function) {
    unsigned count = 0;
    for (llvm::Instruction &instruction : llvm::reverse(block)) {
      if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction))
        break;
      if (++count % kMaxInstructionsInBlock == 0)
        starts.push_back(&instruction);
    }
  }
  // Splitting from the back moves each instruction once.
  for (llvm::Instruction *start : starts)
    start->getParent()->splitBasicBlock(start);
}

void ingot::markOversized(llvm::Module &code,
                          llvm::ModuleAnalysisManager &analyses) {
  if (llvm::none_of(findHostFunctions(code), isOversized))
    return;
  // Most of the code builds and takes apart the descriptors of buffers.
  auto cleanUp = [&] {
    llvm::FunctionPassManager passes;
    passes.addPass(llvm::EarlyCSEPass());
    passes.addPass(llvm::DCEPass());
    return llvm::createModuleToFunctionPassAdaptor(std::move(passes));
  };
  llvm::ModulePassManager passes;
  passes.addPass(cleanUp());
  passes.addPass(llvm::DeadArgumentEliminationPass());
  passes.addPass(cleanUp());
  passes.run(code, analyses);

  for (llvm::Function *function : findHostFunctions(code)) {
    if (!isOversized(function))
      continue;
    function->addFnAttr(llvm::Attribute::OptimizeNone);
    function->addFnAttr(llvm::Attribute::NoInline);
    splitLongBlocks(*function);
  }
  analyses.invalidate(code, llvm::PreservedAnalyses::none());
}

bool ingot::needsQuickBackEnd(const llvm::Module &code) {
  auto isKernel = [](const llvm::Function &function) {
    return function.hasLocalLinkage() && function.hasAddressTaken();
  };
  return llvm::any_of(code, std::mem_fn(&llvm::Function::hasOptNone)) &&
         llvm::none_of(code, isKernel);
}
