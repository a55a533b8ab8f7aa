//===- CodeGenerator.cpp - LLVM, set up for tuned kernels -----------------===//

#include "CodeGenerator.h"

#include "BackEnd.h"
#include "DotProducts.h"
#include "FrameSizes.h"
#include "Instrumentation.h"
#include "Oversized.h"
#include "ingot/Target/Machine.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace mlir;
using namespace mlir::ingot;

FailureOr<CodeGenerator> CodeGenerator::create(const Target &target,
                                               StringRef cpu, Location loc) {
  std::unique_ptr<llvm::TargetMachine> machine =
      createMachine(target, cpu, loc);
  if (!machine)
    return failure();
  return CodeGenerator(std::move(machine), target, loc);
}

std::string CodeGenerator::getFeatures() const {
  return listFeatures(*machine);
}

std::unique_ptr<llvm::Module>
CodeGenerator::translate(ModuleOp module, llvm::LLVMContext &context) const {
  std::unique_ptr<llvm::Module> code = translateFor(*machine, module, context);
  if (code)
    describeMachine(*code, *machine);
  return code;
}

void CodeGenerator::configure(llvm::Function &function) const {
  describeMachine(function, *machine, target);
  // There may be no C library, and a tuned loop must not become a call to one.
  function.addFnAttr("no-builtins");
  // Bare metal has no red zone, and frame sizes would leave it out.
  function.addFnAttr(llvm::Attribute::NoRedZone);
  function.setDoesNotThrow();
  function.setDSOLocal(true);
}

/// Replaces each `llvm.memmove` with a loop. LLVM makes them out of copies
/// whether or not the library has the function.
static void expandMemMoves(llvm::Function &function,
                           const llvm::TargetMachine &machine) {
  SmallVector<llvm::MemMoveInst *> moves;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *move = dyn_cast<llvm::MemMoveInst>(&instruction))
      moves.push_back(move);
  for (llvm::MemMoveInst *move : moves)
    if (expandMemMoveAsLoop(move, machine.getTargetTransformInfo(function)))
      move->eraseFromParent();
}

/// Replaces each atomic exchange with a plain store, on a RISC-V core that has
/// no atomics. Kernels only ever write their status word, and the store of an
/// aligned word is whole on every core.
static void expandExchanges(llvm::Function &function,
                            const llvm::TargetMachine &machine) {
  if (!machine.getTargetTriple().isRISCV() ||
      machine.getMCSubtargetInfo()->checkFeatures("+zaamo"))
    return;
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function)))
    if (auto *exchange = dyn_cast<llvm::AtomicRMWInst>(&instruction))
      llvm::lowerAtomicRMWInst(exchange);
}

void CodeGenerator::optimize(llvm::Module &code,
                             std::optional<Sanitizer> sanitizer) const {
  for (llvm::Function &function : code) {
    if (function.isDeclaration())
      continue;
    configure(function);
    if (sanitizer)
      markForSanitizer(function, *sanitizer);
  }

  optimizeFor(*machine, code,
              [&](llvm::ModulePassManager &pipeline,
                  llvm::ModuleAnalysisManager &analyses) {
                markOversized(code, analyses);
                if (sanitizer)
                  addSanitizerPasses(pipeline, *sanitizer);
              });

  for (llvm::Function &function : code) {
    expandMemMoves(function, *machine);
    expandExchanges(function, *machine);
    expandMissingDotProducts(function, *machine);
  }
}

namespace {
/// Collects the errors of code generation.
struct BackEndDiagnostics : llvm::DiagnosticHandler {
  explicit BackEndDiagnostics(std::string &errors) : errors(errors) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    if (info.getSeverity() == llvm::DS_Error) {
      llvm::DiagnosticPrinterRawOStream printer(errors);
      info.print(printer);
    }
    return true;
  }

  llvm::raw_string_ostream errors;
};
} // namespace

/// Adds what `TargetMachine::addPassesToEmitFile` does, less the machine
/// scheduler. A register tile is written in an order that just fits the
/// registers. The scheduler starts loads early, which an out-of-order core does
/// anyway, and then an accumulator spills in the inner loop.
static void addBackEndPasses(llvm::TargetMachine &machine,
                             llvm::legacy::PassManager &passes,
                             llvm::raw_pwrite_stream &os,
                             llvm::CodeGenFileType type, StackUsage &stack) {
  auto *moduleInfo = new llvm::MachineModuleInfoWrapperPass(&machine);
  llvm::TargetPassConfig *config = machine.createPassConfig(passes);
  config->setDisableVerify(true);
  config->disablePass(&llvm::MachineSchedulerID);
  passes.add(config);
  passes.add(moduleInfo);
  config->addISelPasses();
  config->addMachinePasses();
  config->setInitialized();
  passes.add(createRecordFrameSizesPass(stack));
  machine.addAsmPrinter(passes, os, /*DwoOut=*/nullptr, type,
                        moduleInfo->getMMI().getContext());
  passes.add(llvm::createFreeMachineFunctionPass());
}

FailureOr<MachineCode>
CodeGenerator::generate(llvm::Module &code, llvm::CodeGenFileType type) const {
  // Besides its frame, a call on x86 takes a return address and padding for
  // vectors.
  StackUsage stack(code,
                   /*callBytes=*/target.isRISCV() ? 0 : target.vectorBytes);
  std::string errors;
  llvm::LLVMContext &context = code.getContext();
  context.setDiagnosticHandler(std::make_unique<BackEndDiagnostics>(errors));

  if (needsQuickBackEnd(code))
    machine->setOptLevel(llvm::CodeGenOptLevel::None);
  MachineCode result;
  {
    llvm::raw_svector_ostream os(result.bytes);
    llvm::legacy::PassManager passes;
    addBackEndPasses(*machine, passes, os, type, stack);
    passes.run(code);
  }
  context.setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
  if (!errors.empty())
    return emitError(loc, "cannot generate code: ") << errors;
  result.stack = stack.getDepth();
  return result;
}
