//===- GpuRuntime.cpp - The runtime that a GPU's model carries ------------===//

#include "GpuRuntime.h"

#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using namespace mlir::ingot;

alignas(uint64_t) static constexpr char kCudaRuntime[] =
#include "CudaRuntime.inc"
    ;
alignas(uint64_t) static constexpr char kHipRuntime[] =
#include "HipRuntime.inc"
    ;

static bool isCuda(const Target &target) { return target.name == "cuda"; }

SmallString<0> ingot::getGpuRuntime(const Model &model) {
  llvm::objcopy::ConfigManager config;
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver names(memory);
  auto rename = [&](StringRef suffix) {
    config.Common.SymbolsToRename[("ingot_" + suffix).str()] =
        names.save(model.getSymbol(suffix));
  };
  rename("run");
  llvm::for_each(kGpuFunctions, rename);

  StringRef object = isCuda(model.target)
                         ? StringRef(kCudaRuntime, sizeof kCudaRuntime - 1)
                         : StringRef(kHipRuntime, sizeof kHipRuntime - 1);
  SmallString<0> renamed;
  llvm::raw_svector_ostream os(renamed);
  llvm::cantFail(executeObjcopyOnBinary(
      config, *llvm::cantFail(llvm::object::createBinary({object, "runtime"})),
      os));
  return renamed;
}

bool ingot::isGpuRuntimeImport(StringRef name) {
  // The last two depend on the defaults of the compiler that built it.
  return llvm::is_contained<StringRef>(
      {"calloc", "free", "memcpy", "dlopen", "dlsym", "dlclose",
       "_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail"},
      name);
}

SmallVector<std::string> ingot::getGpuStatusMessages(const Target &target) {
  std::string driver = isCuda(target) ? "NVIDIA's driver (libcuda.so.1)"
                                      : "AMD's HIP runtime (libamdhip64.so)";
  static_assert(INGOT_ERROR_DRIVER - INGOT_ERROR_PROCESSOR == 8);
  return {"a tensor on the GPU is not aligned to 16 bytes",
          "cannot load " + driver,
          driver + " is too old for the model",
          "no such GPU was found",
          "the GPU cannot run the model, which needs " + target.instructions,
          "the GPU is out of memory",
          "a kernel failed on the GPU, or could not be launched",
          driver + " reported an error"};
}
