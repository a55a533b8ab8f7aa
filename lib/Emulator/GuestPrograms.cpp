//===- GuestPrograms.cpp - What Ingot gives qemu to run -------------------===//

#include "GuestPrograms.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir::ingot;

/// The lowest address that Linux lets a program have.
static constexpr uint64_t kMonitorBase = 0x10000;

static constexpr char kMonitorText[] =
#include "Monitor.inc"
    ;

static constexpr char kCounterPlugin[] =
#include "Counter.inc"
    ;

static llvm::SmallString<0> assembleRISCV(llvm::StringRef text, bool is64Bit) {
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTarget();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVAsmPrinter();
  LLVMInitializeRISCVAsmParser();
  llvm::Triple triple(is64Bit ? "riscv64-unknown-elf" : "riscv32-unknown-elf");
  std::string error;
  std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, /*CPU=*/"", /*Features=*/"", {},
                                std::nullopt, std::nullopt,
                                llvm::CodeGenOptLevel::None));

  llvm::LLVMContext context;
  llvm::Module module("monitor", context);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  module.setModuleInlineAsm(text);
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream os(object);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                               llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return object;
}

Monitor mlir::ingot::assembleMonitor(unsigned pointerBytes, int channel) {
  llvm::SmallString<0> bytes = assembleRISCV(
      llvm::formatv(".equ WORD, {0}\n.equ BASE, {1}\n.equ CHANNEL, {2}\n{3}",
                    pointerBytes, kMonitorBase, channel, kMonitorText)
          .str(),
      pointerBytes == 8);
  std::unique_ptr<llvm::object::ObjectFile> object =
      llvm::cantFail(llvm::object::ObjectFile::createObjectFile(
          llvm::MemoryBufferRef(bytes, "monitor")));
  Monitor monitor;
  for (llvm::object::SectionRef section : object->sections())
    if (section.isText())
      monitor.file = llvm::cantFail(section.getContents());
  for (llvm::object::SymbolRef symbol : object->symbols())
    monitor.labels[llvm::cantFail(symbol.getName())] =
        kMonitorBase + llvm::cantFail(symbol.getValue());
  return monitor;
}

llvm::StringRef mlir::ingot::getCounterPlugin() {
  return {kCounterPlugin, sizeof kCounterPlugin - 1};
}
