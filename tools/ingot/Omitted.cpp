//===- Omitted.cpp - What a standalone compiler leaves out of LLVM --------===//
//
// For link-time optimisation, which Ingot never asks of it, lld refers to every
// back end and to Polly. These definitions keep them out of the program.
//
//===----------------------------------------------------------------------===//

#include "llvm/Plugins/PassPlugin.h"

// NOLINTBEGIN: LLVM chose the names.

#define INGOT_OMIT(name)                                                       \
  extern "C" void LLVMInitialize##name##TargetInfo() {}                        \
  extern "C" void LLVMInitialize##name##Target() {}                            \
  extern "C" void LLVMInitialize##name##TargetMC() {}                          \
  extern "C" void LLVMInitialize##name##AsmPrinter() {}                        \
  extern "C" void LLVMInitialize##name##AsmParser() {}

INGOT_OMITTED_BACK_ENDS

llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

// NOLINTEND
