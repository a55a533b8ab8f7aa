//===- Target.h - What differs between processors ---------------*- C++ -*-===//

#ifndef INGOT_TARGET_TARGET_H
#define INGOT_TARGET_TARGET_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace mlir::ingot {

/// What `--target`, `--march`, `--mabi` and `--gpu-arch` say. Each may be
/// empty.
struct TargetChoice {
  std::string name;
  std::string march;
  std::string mabi;
  std::string gpuArch;

  bool isEmpty() const {
    return name.empty() && march.empty() && mabi.empty() && gpuArch.empty();
  }
};

/// How many products of narrow integers one instruction sums into a 32-bit
/// lane.
enum class DotProduct : uint8_t {
  None,
  /// Two of 16 bits, as `pmaddwd` does.
  Pairs,
  /// Four of 8 bits as well, as VNNI does.
  Quads,
};

/// All that the schedules and the code generator know about a processor.
struct Target {
  /// The name that `--target` takes.
  StringRef name;
  /// LLVM's triple and processor. With a GPU, those of the host's code.
  StringRef triple;
  StringRef cpu;
  /// The features beyond those of `cpu`, as LLVM spells them.
  std::string features;
  /// RISC-V's instruction set and calling convention, as `-march` and `-mabi`
  /// spell them. Empty on other architectures.
  std::string march;
  std::string mabi;
  /// The instruction sets that the output needs, for people to read.
  std::string instructions;

  /// LLVM's triple, processor and features for a GPU. Empty for a CPU.
  StringRef gpuTriple;
  std::string gpuArch;
  StringRef gpuFeatures;
  /// How many of a GPU's threads run in step and can shuffle.
  int64_t subgroupSize = 0;
  /// The memory that the threads of a block can share.
  int64_t sharedBytes = 0;
  /// Whether a subgroup multiplies f16 and bf16 matrices with `mma.sync`.
  bool hasMma = false;

  int64_t pointerBits = 64;
  /// The widest float that scalar instructions compute in: 0, 32 or 64.
  int64_t scalarFloatBits = 64;
  /// Whether scalar instructions convert between f16 and f32.
  bool scalarHalves = true;

  /// Whether the length of a vector is known only at run time.
  bool scalable = false;
  /// The length of a vector register, or the least one if it is scalable. 0 if
  /// there is no vector unit.
  int64_t vectorBytes = 0;
  int64_t vectorRegisters = 0;
  /// The widest integer and float that vectors hold: 0, 32 or 64.
  int64_t vectorIntegerBits = 64;
  int64_t vectorFloatBits = 64;
  /// Whether vector instructions convert between f16 and f32.
  bool convertsHalves = true;
  DotProduct dotProduct = DotProduct::None;

  /// Vector multiply-adds and vector loads that can start in one cycle.
  int64_t multiplyAddPorts = 1;
  int64_t loadPorts = 1;
  /// Cycles until the result of a multiply-add can feed the next one.
  int64_t multiplyAddLatency = 1;
  /// The data caches of one core.
  int64_t l1Bytes = 0;
  int64_t l2Bytes = 0;
  /// Whether L3 lies across a mesh, and so gives a core little more than memory
  /// does. Kernels then go further to read less from it.
  bool hasSlowL3 = false;
  /// If not 0, the columns in a panel of weights that another level of a fleet
  /// reads too. The width of a register tile should be a multiple of it.
  int64_t sharedPanelWidth = 0;

  bool isRISCV() const { return !march.empty(); }
  bool isGpu() const { return !gpuArch.empty(); }

  /// Whether code for one target is code for the other.
  bool operator==(const Target &other) const {
    return name == other.name && features == other.features &&
           mabi == other.mabi && gpuArch == other.gpuArch;
  }

  /// Returns the name, and the options that a default would not give.
  std::string spell() const;

  /// Writes the attributes that `of` reads.
  void record(ModuleOp module) const;

  /// Returns the names that `--target` takes, besides "host".
  static SmallVector<StringRef> getNames();

  /// Returns the target that `choice` describes. "host", the default, is the
  /// best one that this processor runs. An `march` or an `mabi` implies RISC-V,
  /// and a `gpuArch` its vendor.
  static llvm::Expected<Target> choose(const TargetChoice &choice);

  /// Returns the target `name`, with its default instruction set.
  static std::optional<Target> lookup(StringRef name);

  /// Returns the target that the attributes `ingot.target`, `ingot.march`,
  /// `ingot.mabi` and `ingot.gpu_arch` of the module around `op` choose.
  /// Reports a wrong one.
  static FailureOr<Target> of(Operation *op);
};

} // namespace mlir::ingot

#endif // INGOT_TARGET_TARGET_H
