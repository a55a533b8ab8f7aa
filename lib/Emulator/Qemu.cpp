//===- Qemu.cpp - The command that emulates a RISC-V core -----------------===//

#include "ingot/Emulator/Qemu.h"

#include "ingot/Emulator/Damage.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/RISCVISAInfo.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace mlir::ingot;

/// That of the most common boards.
static constexpr int64_t kDefaultVector = 256;

/// Returns the instruction set that the file at `path` says it needs.
static std::unique_ptr<llvm::RISCVISAInfo> readIsa(const std::string &path) {
  auto file = takeUndamaged(llvm::object::ObjectFile::createObjectFile(path));
  return takeUndamaged(llvm::RISCVISAInfo::parseFeatures(
      8 * file.getBinary()->getBytesInAddress(),
      takeUndamaged(file.getBinary()->getFeatures()).getFeatures()));
}

static int64_t chooseVlen(const llvm::RISCVISAInfo &isa,
                          std::optional<int64_t> requested) {
  int64_t least = isa.getMinVLen();
  if (least == 0)
    return 0;
  int64_t vlen = requested.value_or(std::max(least, kDefaultVector));
  std::string need =
      "the code needs vectors of at least " + std::to_string(least) + " bits";
  if (least > Qemu::kLongestVector)
    throw runtime::Error(need + ", which is more than qemu has");
  if (vlen < least)
    throw runtime::Error("--vlen: " + need);
  return vlen;
}

/// Returns qemu's `-cpu`. It turns off the units that `isa` lacks, so that code
/// which uses one by mistake fails here as it would on the core.
static std::string describeCore(const llvm::RISCVISAInfo &isa, int64_t vlen,
                                bool fillsAgnostic) {
  std::string core = "rv" + std::to_string(isa.getXLen());
  auto set = [&](llvm::StringRef property, bool isOn) {
    core += ("," + property + (isOn ? "=true" : "=false")).str();
  };
  auto hasAny = [&](std::initializer_list<llvm::StringRef> extensions) {
    return llvm::any_of(extensions, [&](llvm::StringRef name) {
      return isa.hasExtension(name);
    });
  };
  // qemu 7 has the vector subsets only with floats, and f16 vectors with Zfh.
  bool isSubset = vlen != 0 && !isa.hasExtension("zve64d");
  set("m", hasAny({"m", "zmmul"}));
  set("f", isa.hasExtension("f") || vlen != 0);
  set("d", isa.hasExtension("d"));
  for (const char *inIntegers : {"zfinx", "zdinx"})
    if (isa.hasExtension(inIntegers))
      set(inIntegers, true);
  if (hasAny({"zfhmin", "zvfhmin"}))
    set("Zfh", true);
  if (vlen == 0)
    return core;
  set(!isSubset ? "v" : isa.getMaxELen() == 64 ? "Zve64f" : "Zve32f", true);
  set("rvv_ta_all_1s", fillsAgnostic);
  set("rvv_ma_all_1s", fillsAgnostic);
  return core + ",vext_spec=v1.0,vlen=" + std::to_string(vlen) +
         ",elen=" + std::to_string(isa.getMaxELen());
}

Qemu Qemu::forFile(const std::string &path, const EmulatorOptions &options) {
  std::unique_ptr<llvm::RISCVISAInfo> isa = readIsa(path);
  int64_t vlen = chooseVlen(*isa, options.vlen);
  std::string name = "qemu-riscv" + std::to_string(isa->getXLen());
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program)
    throw runtime::Error("running RISC-V code needs " + name +
                         "; install the package qemu-user");
  return {{*program, "-cpu",
           describeCore(*isa, vlen, options.fillsAgnostic.value_or(false))},
          isa->getXLen() / 8,
          vlen};
}
