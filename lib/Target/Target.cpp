//===- Target.cpp - What differs between processors -----------------------===//

#include "ingot/Target/Target.h"

#include "Gpu.h"
#include "RISCV.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Target/Fleet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr StringLiteral kMarchAttribute = "ingot.march";
static constexpr StringLiteral kMabiAttribute = "ingot.mabi";
static constexpr StringLiteral kGpuArchAttribute = "ingot.gpu_arch";

static constexpr StringLiteral kRISCVNames[] = {"riscv64", "riscv32"};
static constexpr StringLiteral kGpuNames[] = {"cuda", "amdgpu"};

/// Each level takes the figures that its Intel and AMD server cores share, and
/// the lesser where they differ. They do not follow the compiling machine, so
/// that the same options give the same output everywhere.
static ArrayRef<Target> getX86Targets() {
  static const Target v3 = {.name = "x86-64-v3",
                            .triple = "x86_64-unknown-linux-gnu",
                            .cpu = "x86-64-v3",
                            .instructions = "AVX2, FMA and F16C",
                            .vectorBytes = 32,
                            .vectorRegisters = 16,
                            .dotProduct = DotProduct::Pairs,
                            .multiplyAddPorts = 2,
                            .loadPorts = 2,
                            .multiplyAddLatency = 4,
                            .l1Bytes = 32 << 10,
                            .l2Bytes = 512 << 10};
  static const Target v4 = {.name = "x86-64-v4",
                            .triple = "x86_64-unknown-linux-gnu",
                            .cpu = "x86-64-v4",
                            .instructions = "AVX-512 F, BW, CD, DQ and VL",
                            .vectorBytes = 64,
                            .vectorRegisters = 32,
                            .dotProduct = DotProduct::Pairs,
                            .multiplyAddPorts = 2,
                            // As measured on Ice Lake, for broadcasts too.
                            .loadPorts = 1,
                            .multiplyAddLatency = 4,
                            .l1Bytes = 32 << 10,
                            .l2Bytes = 1 << 20,
                            .hasSlowL3 = true};
  // No level has VNNI, so LLVM is told of the first core that did.
  auto addVnni = [](Target level, StringRef name, StringRef cpu,
                    StringRef instructions) {
    level.name = name;
    level.cpu = cpu;
    level.instructions = instructions;
    level.dotProduct = DotProduct::Quads;
    return level;
  };
  static const Target targets[] = {
      v3, v4,
      addVnni(v3, "x86-64-v3-vnni", "alderlake",
              "AVX2, FMA, F16C, GFNI and AVX-VNNI"),
      addVnni(v4, "x86-64-v4-vnni", "cascadelake",
              "AVX-512 F, BW, CD, DQ, VL and VNNI")};
  return targets;
}

static StringRef getHostName() {
  llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  auto has = [&](std::initializer_list<StringRef> names) {
    return llvm::all_of(names,
                        [&](StringRef name) { return features.lookup(name); });
  };
  if (has({"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}))
    return has({"avx512vnni"}) ? "x86-64-v4-vnni" : "x86-64-v4";
  return has({"avxvnni", "gfni"}) ? "x86-64-v3-vnni" : "x86-64-v3";
}

SmallVector<StringRef> Target::getNames() {
  SmallVector<StringRef> names = {kX86Fleet};
  for (const Target &target : getX86Targets())
    names.push_back(target.name);
  llvm::append_range(names, kRISCVNames);
  llvm::append_range(names, kGpuNames);
  return names;
}

llvm::Expected<Target> Target::choose(const TargetChoice &choice) {
  bool hasRISCVOptions = !choice.march.empty() || !choice.mabi.empty();
  StringRef name = choice.name;
  bool isRISCV = llvm::is_contained(kRISCVNames, name) ||
                 (name.empty() && hasRISCVOptions);
  bool isGpu = llvm::is_contained(kGpuNames, name) ||
               (name.empty() && !isRISCV && !choice.gpuArch.empty());
  if (name.empty() || name == "host")
    name = getHostName();
  if (!llvm::is_contained(getNames(), name))
    return llvm::createStringError("unknown target \"" + name + "\"");
  if (hasRISCVOptions && !isRISCV)
    return llvm::createStringError(
        "--march and --mabi are for RISC-V, but the target is " + name);
  if (!choice.gpuArch.empty() && !isGpu)
    return llvm::createStringError(
        "--gpu-arch is for cuda and amdgpu, but the target is " +
        (isRISCV ? "RISC-V" : name));

  if (isRISCV)
    return chooseRISCV(choice);
  if (isGpu)
    return chooseGpu(choice);
  if (name == kX86Fleet) {
    Target fleet = getFleetLevels().back();
    fleet.name = kX86Fleet;
    return fleet;
  }
  return *llvm::find_if(getX86Targets(), [&](const Target &target) {
    return target.name == name;
  });
}

std::optional<Target> Target::lookup(StringRef name) {
  return llvm::expectedToOptional(choose({name.str()}));
}

std::string Target::spell() const {
  std::string options = name.str();
  if (lookup(name) != *this)
    options += isGpu() ? " --gpu-arch " + gpuArch
                       : " --march " + march + " --mabi " + mabi;
  return options;
}

void Target::record(ModuleOp module) const {
  MLIRContext *context = module.getContext();
  getIngotDialect(context).getTargetAttrHelper().setAttr(
      module, StringAttr::get(context, name));
  if (isGpu())
    module->setAttr(kGpuArchAttribute, StringAttr::get(context, gpuArch));
  if (!isRISCV())
    return;
  module->setAttr(kMarchAttribute, StringAttr::get(context, march));
  module->setAttr(kMabiAttribute, StringAttr::get(context, mabi));
}

FailureOr<Target> Target::of(Operation *op) {
  auto module =
      isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  auto getText = [](StringAttr text) { return text ? text.str() : ""; };
  llvm::Expected<Target> target =
      choose({getText(getIngotDialect(op->getContext())
                          .getTargetAttrHelper()
                          .getAttr(module)),
              getText(module->getAttrOfType<StringAttr>(kMarchAttribute)),
              getText(module->getAttrOfType<StringAttr>(kMabiAttribute)),
              getText(module->getAttrOfType<StringAttr>(kGpuArchAttribute))});
  if (!target)
    return emitError(module.getLoc(), llvm::toString(target.takeError()));
  return std::move(*target);
}
