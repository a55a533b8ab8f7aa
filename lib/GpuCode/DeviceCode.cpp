//===- DeviceCode.cpp - From a gpu.module to bytes ------------------------===//

#include "ingot/GpuCode/DeviceCode.h"

#include "ingot/Target/Machine.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;
using namespace mlir::ingot;

/// ROCm loads this version from 5.2 on. LLVM's default needs 6.3.
static constexpr uint32_t kAMDCodeObjectVersion = 500;

static void registerDeviceBackEnds() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
}

static std::unique_ptr<llvm::TargetMachine>
createDeviceMachine(const Target &target, Location loc) {
  static std::once_flag registered;
  std::call_once(registered, registerDeviceBackEnds);
  llvm::Triple triple(target.gpuTriple);
  const llvm::Target *backEnd = findBackEnd(triple, loc);
  if (!backEnd)
    return nullptr;
  return std::unique_ptr<llvm::TargetMachine>(
      backEnd->createTargetMachine(triple, target.gpuArch, target.gpuFeatures,
                                   llvm::TargetOptions(), llvm::Reloc::PIC_));
}

FailureOr<std::string> ingot::compileDeviceCode(ModuleOp module,
                                                const Target &target,
                                                DeviceForm form) {
  auto devices = module.getOps<gpu::GPUModuleOp>();
  if (!llvm::hasSingleElement(devices))
    return emitError(module.getLoc(), "expected one gpu.module");
  gpu::GPUModuleOp device = *devices.begin();
  std::unique_ptr<llvm::TargetMachine> machine =
      createDeviceMachine(target, module.getLoc());
  if (!machine)
    return failure();

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateFor(*machine, device, context);
  if (!code)
    return failure();
  bool isAMD = machine->getTargetTriple().isAMDGCN();
  if (isAMD)
    code->addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                        kAMDCodeObjectVersion);
  optimizeFor(*machine, *code);

  SmallString<0> bytes;
  llvm::raw_svector_ostream os(bytes);
  if (form == DeviceForm::LLVM) {
    os << *code;
    return std::string(bytes);
  }
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, os, /*DwoOut=*/nullptr,
                               isAMD && form == DeviceForm::Image
                                   ? llvm::CodeGenFileType::ObjectFile
                                   : llvm::CodeGenFileType::AssemblyFile);
  passes.run(*code);
  return std::string(bytes);
}

void ingot::eraseDeviceCode(ModuleOp module) {
  for (gpu::GPUModuleOp device :
       llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>()))
    device.erase();
}
