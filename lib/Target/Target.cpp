//===- Target.cpp - What differs between processors -----------------------===//

#include "ingot/Target/Target.h"

#include "ingot/Dialect/IngotDialect.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::ingot;

// Each level takes the figures that its Intel and AMD server cores share, and
// the smaller cache where they differ. They do not follow the compiling
// machine, so that the same options give the same output everywhere.
static constexpr Target kTargets[] = {
    {.name = "x86-64-v3",
     .triple = "x86_64-unknown-linux-gnu",
     .cpu = "x86-64-v3",
     .instructions = "AVX2, FMA and F16C",
     .vectorBytes = 32,
     .vectorRegisters = 16,
     .multiplyAddPorts = 2,
     .loadPorts = 2,
     .multiplyAddLatency = 4,
     .l1Bytes = 32 << 10,
     .l2Bytes = 512 << 10},
    {.name = "x86-64-v4",
     .triple = "x86_64-unknown-linux-gnu",
     .cpu = "x86-64-v4",
     .instructions = "AVX-512 F, BW, CD, DQ and VL",
     .vectorBytes = 64,
     .vectorRegisters = 32,
     .multiplyAddPorts = 2,
     .loadPorts = 2,
     .multiplyAddLatency = 4,
     .l1Bytes = 32 << 10,
     .l2Bytes = 1 << 20},
};

static StringRef getHostName() {
  llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  for (StringRef needed :
       {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"})
    if (!features.lookup(needed))
      return "x86-64-v3";
  return "x86-64-v4";
}

ArrayRef<Target> Target::all() { return kTargets; }

std::optional<Target> Target::lookup(StringRef name) {
  if (name == "host")
    name = getHostName();
  for (const Target &target : all())
    if (target.name == name)
      return target;
  return std::nullopt;
}

FailureOr<Target> Target::of(Operation *op) {
  auto module =
      isa<ModuleOp>(op) ? cast<ModuleOp>(op) : op->getParentOfType<ModuleOp>();
  StringAttr name =
      getIngotDialect(op->getContext()).getTargetAttrHelper().getAttr(module);
  if (std::optional<Target> target = lookup(name ? name.getValue() : "host"))
    return *target;
  return emitError(module.getLoc(), "unknown target ") << name;
}
