//===- RISCV.cpp - Targets from RISC-V's ISA strings ----------------------===//

#include "RISCV.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/RISCVISAInfo.h"
#include "llvm/TargetParser/RISCVTargetParser.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns the calling conventions that a core with `isa` can follow.
static SmallVector<std::string> getAbis(const llvm::RISCVISAInfo &isa) {
  std::string base = isa.getXLen() == 32 ? "ilp32" : "lp64";
  if (isa.hasExtension("e"))
    return {base + "e"};
  SmallVector<std::string> abis = {base};
  if (isa.hasExtension("f"))
    abis.push_back(base + "f");
  if (isa.hasExtension("d"))
    abis.push_back(base + "d");
  return abis;
}

static void describeScalarUnit(const llvm::RISCVISAInfo &isa, Target &target) {
  target.pointerBits = isa.getXLen();
  // The "inx" extensions compute floats in the integer registers.
  if (isa.hasExtension("d") || isa.hasExtension("zdinx"))
    target.scalarFloatBits = 64;
  else if (isa.hasExtension("f") || isa.hasExtension("zfinx"))
    target.scalarFloatBits = 32;
  else
    target.scalarFloatBits = 0;
  target.scalarHalves =
      isa.hasExtension("zfhmin") || isa.hasExtension("zhinxmin");
}

static void describeVectorUnit(const llvm::RISCVISAInfo &isa, Target &target) {
  // LLVM counts a vector's length in blocks of 64 bits, and so cannot generate
  // vector code for a core that may have only 32.
  target.scalable = isa.getMinVLen() >= llvm::RISCV::RVVBitsPerBlock;
  target.vectorBytes = target.scalable ? isa.getMinVLen() / 8 : 0;
  target.vectorIntegerBits = target.scalable ? isa.getMaxELen() : 0;
  target.vectorFloatBits = target.scalable ? isa.getMaxELenFp() : 0;
  target.convertsHalves = target.scalable && isa.hasExtension("zvfhmin");
}

llvm::Expected<Target> ingot::chooseRISCV(const TargetChoice &choice) {
  std::string march = choice.march;
  if (march.empty())
    march = choice.name == "riscv32" ? "rv32gcv" : "rv64gcv";
  auto parsed = llvm::RISCVISAInfo::parseArchString(
      march, /*EnableExperimentalExtension=*/false);
  if (!parsed)
    return llvm::createStringError("--march: '" + march +
                                   "' is not a RISC-V instruction set: " +
                                   llvm::toString(parsed.takeError()));
  const llvm::RISCVISAInfo &isa = **parsed;
  SmallVector<std::string> abis = getAbis(isa);
  if (!choice.mabi.empty() && !llvm::is_contained(abis, choice.mabi))
    return llvm::createStringError("--mabi: '" + choice.mabi +
                                   "' is not an ABI of " + march +
                                   "; choose from " + llvm::join(abis, ", "));

  // The figures are those of the small in-order cores that most boards have.
  bool is64Bit = isa.getXLen() == 64;
  Target target{.name = is64Bit ? "riscv64" : "riscv32",
                .triple = is64Bit ? "riscv64-unknown-linux-gnu"
                                  : "riscv32-unknown-linux-gnu",
                .cpu = is64Bit ? "generic-rv64" : "generic-rv32",
                .features = llvm::join(isa.toFeatures(), ","),
                .march = march,
                .mabi = choice.mabi.empty() ? isa.computeDefaultABI().str()
                                            : choice.mabi,
                .instructions = march,
                .vectorRegisters = 32,
                .multiplyAddPorts = 1,
                .loadPorts = 1,
                .multiplyAddLatency = 4,
                .l1Bytes = 32 << 10,
                .l2Bytes = 512 << 10};
  describeScalarUnit(isa, target);
  describeVectorUnit(isa, target);
  return target;
}
