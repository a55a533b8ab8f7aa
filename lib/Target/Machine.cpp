//===- Machine.cpp - What every LLVM back end is asked --------------------===//

#include "ingot/Target/Machine.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"

using namespace mlir;

const llvm::Target *ingot::findBackEnd(const llvm::Triple &triple,
                                       Location loc) {
  std::string error;
  const llvm::Target *backEnd =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (!backEnd)
    emitError(loc, error);
  return backEnd;
}

std::unique_ptr<llvm::Module>
ingot::translateFor(const llvm::TargetMachine &machine, Operation *module,
                    llvm::LLVMContext &context) {
  // The translation takes the alignment of plain accesses from this.
  module->setAttr(
      "llvm.data_layout",
      StringAttr::get(module->getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(module, context, "ingot");
  if (code)
    code->setTargetTriple(machine.getTargetTriple());
  return code;
}

void ingot::optimizeFor(
    llvm::TargetMachine &machine, llvm::Module &code,
    function_ref<void(llvm::ModulePassManager &, llvm::ModuleAnalysisManager &)>
        prepare) {
  // The schedules have already decided how to unroll and vectorize.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = false;
  tuning.LoopInterleaving = false;
  tuning.LoopVectorization = false;
  tuning.SLPVectorization = false;
  tuning.CallGraphProfile = false;

  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipUnoptimized(/*DebugLogging=*/false);
  skipUnoptimized.registerCallbacks(callbacks);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes(&machine, tuning, /*PGOOpt=*/std::nullopt,
                           &callbacks);
  passes.registerLoopAnalyses(loops);
  passes.registerFunctionAnalyses(functions);
  passes.registerCGSCCAnalyses(callGraph);
  passes.registerModuleAnalyses(modules);
  passes.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager pipeline =
      passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  if (prepare)
    prepare(pipeline, modules);
  pipeline.run(code, modules);
}
