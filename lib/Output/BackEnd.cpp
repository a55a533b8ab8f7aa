//===- BackEnd.cpp - What LLVM is told about each architecture ------------===//

#include "BackEnd.h"

#include "ingot/Target/Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/RISCVISAInfo.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace mlir;
using namespace mlir::ingot;

/// x86 cores fetch instructions in aligned blocks of at least this size.
static constexpr unsigned kLoopAlignment = 32;

/// The longest vector register that RISC-V allows, in bits.
static constexpr unsigned kLongestVector = 65536;

static void registerBackEnds() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmPrinter();
  LLVMInitializeRISCVAsmParser();
}

static bool isProcessor(StringRef cpu, const llvm::Triple &triple) {
  if (triple.isRISCV())
    return llvm::RISCV::parseCPU(cpu, triple.isRISCV64());
  return llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) != llvm::X86::CK_None;
}

/// A RISC-V processor adds its extensions to those of the target, and LLVM
/// aborts if the two exclude each other.
static llvm::Error checkExtensions(const llvm::TargetMachine &machine) {
  std::string names = listFeatures(machine);
  std::vector<std::string> features;
  for (StringRef name : llvm::split(names, ','))
    features.push_back(("+" + name).str());
  return llvm::RISCVISAInfo::parseFeatures(machine.getPointerSizeInBits(0),
                                           features)
      .takeError();
}

std::unique_ptr<llvm::TargetMachine>
ingot::createMachine(const Target &target, StringRef cpu, Location loc) {
  static std::once_flag registered;
  std::call_once(registered, registerBackEnds);

  llvm::Triple triple(target.triple);
  const llvm::Target *backEnd = findBackEnd(triple, loc);
  if (!backEnd)
    return nullptr;
  if (cpu.empty())
    cpu = target.cpu;
  if (!isProcessor(cpu, triple)) {
    emitError(loc, "LLVM knows no ")
        << (target.isRISCV() ? target.name : "x86-64") << " processor '" << cpu
        << "'";
    return nullptr;
  }

  llvm::TargetOptions options;
  if (triple.isX86())
    options.LoopAlignment = kLoopAlignment;
  options.UseInitArray = true;
  options.MCOptions.AsmVerbose = true;
  options.MCOptions.ABIName = target.mabi;
  // Code that reaches its data from the program counter links at any address.
  std::unique_ptr<llvm::TargetMachine> machine(backEnd->createTargetMachine(
      triple, cpu, target.features, options, llvm::Reloc::PIC_));
  if (target.isRISCV() && cpu != target.cpu) {
    if (llvm::Error conflict = checkExtensions(*machine)) {
      emitError(loc, "'") << cpu << "' is no " << target.march
                          << " core: " << llvm::toString(std::move(conflict));
      return nullptr;
    }
  }
  return machine;
}

std::string ingot::listFeatures(const llvm::TargetMachine &machine) {
  SmallVector<StringRef> features;
  llvm::StringMap<bool> implied;
  if (machine.getTargetTriple().isRISCV()) {
    for (const llvm::SubtargetFeatureKV &feature :
         machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
      if (llvm::RISCVISAInfo::isSupportedExtensionFeature(feature.Key))
        features.push_back(feature.Key);
  } else {
    llvm::X86::getFeaturesForCPU(machine.getTargetCPU(), features);
    for (StringRef feature : features) {
      implied[feature] = true;
      llvm::X86::updateImpliedFeatures(feature, /*Enabled=*/true, implied);
    }
    features.assign(implied.keys().begin(), implied.keys().end());
  }
  llvm::sort(features);
  return llvm::join(features, ",");
}

void ingot::describeMachine(llvm::Module &code,
                            const llvm::TargetMachine &machine) {
  code.setPICLevel(llvm::PICLevel::BigPIC);
  StringRef abi = machine.Options.MCOptions.getABIName();
  if (!abi.empty())
    code.addModuleFlag(llvm::Module::Error, "target-abi",
                       llvm::MDString::get(code.getContext(), abi));
}

void ingot::describeMachine(llvm::Function &function,
                            const llvm::TargetMachine &machine,
                            const Target &target) {
  if (!function.hasFnAttribute("target-cpu"))
    function.addFnAttr("target-cpu", machine.getTargetCPU());
  if (!target.isRISCV()) {
    std::string vectorBits = std::to_string(8 * target.vectorBytes);
    function.addFnAttr("tune-cpu", "generic");
    // Otherwise LLVM splits half of a tile's `vpdpwssd` in two, for a latency
    // that the other accumulators hide anyway.
    if (target.dotProduct == DotProduct::Quads)
      function.addFnAttr("target-features", "+fast-dpwssd");
    function.addFnAttr("prefer-vector-width", vectorBits);
    function.addFnAttr("min-legal-vector-width", vectorBits);
    return;
  }
  function.addFnAttr("target-features", target.features);
  if (!target.scalable)
    return;
  // A named processor may promise longer vectors than the target does.
  unsigned leastBits = 8 * target.vectorBytes;
  while (leastBits < kLongestVector &&
         machine.getMCSubtargetInfo()->checkFeatures(
             "+zvl" + std::to_string(2 * leastBits) + "b"))
    leastBits *= 2;
  function.addFnAttr(llvm::Attribute::getWithVScaleRangeArgs(
      function.getContext(), leastBits / llvm::RISCV::RVVBitsPerBlock,
      kLongestVector / llvm::RISCV::RVVBitsPerBlock));
}
