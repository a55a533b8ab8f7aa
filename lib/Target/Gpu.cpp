//===- Gpu.cpp - NVIDIA's and AMD's GPUs ----------------------------------===//

#include "Gpu.h"

#include "ingot/Target/GpuAccess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each architecture, with the first version of PTX that has it. An older
/// version loads in more drivers.
static constexpr std::pair<StringLiteral, StringLiteral> kCudaArchitectures[] =
    {{"sm_80", "+ptx70"},  {"sm_86", "+ptx71"},  {"sm_87", "+ptx74"},
     {"sm_89", "+ptx78"},  {"sm_90", "+ptx78"},  {"sm_100", "+ptx86"},
     {"sm_103", "+ptx88"}, {"sm_110", "+ptx90"}, {"sm_120", "+ptx87"},
     {"sm_121", "+ptx88"}};

/// The first generation of AMD's that ROCm still serves.
static constexpr unsigned kOldestAMDGeneration = 9;

static Target describeGpu(StringRef name, StringRef triple, StringRef arch) {
  return {.name = name,
          .triple = "x86_64-unknown-linux-gnu",
          .cpu = "x86-64",
          .gpuTriple = triple,
          .gpuArch = arch.str(),
          // What NVIDIA grants a block that does not ask the driver for more.
          .sharedBytes = 48 << 10,
          .vectorBytes = kGpuAccessBytes};
}

static llvm::Expected<Target> chooseCuda(StringRef arch) {
  for (const auto &[name, version] : kCudaArchitectures) {
    if (name != arch)
      continue;
    Target target = describeGpu("cuda", "nvptx64-nvidia-cuda", arch);
    target.gpuFeatures = version;
    target.instructions = ("an NVIDIA GPU of " + arch + " or later").str();
    target.subgroupSize = 32;
    target.hasMma = true;
    return target;
  }
  return llvm::createStringError(
      "'" + arch +
      "' is no NVIDIA architecture that Ingot knows; choose from " +
      llvm::join(llvm::make_first_range(kCudaArchitectures), ", "));
}

static llvm::Expected<Target> chooseAMD(StringRef arch) {
  namespace amd = llvm::AMDGPU;
  amd::GPUKind kind = amd::parseArchAMDGCN(arch);
  if (kind == amd::GK_NONE ||
      amd::getIsaVersion(arch).Major < kOldestAMDGeneration)
    return llvm::createStringError("'" + arch +
                                   "' is no AMD architecture from gfx900 on");
  // Code for a family needs a newer code object than older ROCms load.
  if (arch.ends_with("-generic"))
    return llvm::createStringError(
        "'" + arch + "' is a family; name one of its architectures");
  Target target = describeGpu("amdgpu", "amdgcn-amd-amdhsa", arch);
  target.instructions = ("an AMD GPU of " + arch).str();
  target.subgroupSize =
      amd::getArchAttrAMDGCN(kind) & amd::FEATURE_WAVE32 ? 32 : 64;
  return target;
}

llvm::Expected<Target> ingot::chooseGpu(const TargetChoice &choice) {
  StringRef arch = choice.gpuArch;
  if (choice.name.empty() ? arch.starts_with("gfx") : choice.name == "amdgpu")
    return chooseAMD(arch.empty() ? "gfx90a" : arch);
  return chooseCuda(arch.empty() ? "sm_80" : arch);
}
