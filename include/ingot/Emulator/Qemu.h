//===- Qemu.h - The command that emulates a RISC-V core ---------*- C++ -*-===//

#ifndef INGOT_EMULATOR_QEMU_H
#define INGOT_EMULATOR_QEMU_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::ingot {

/// What the RISC-V specification leaves to each core.
struct EmulatorOptions {
  /// The bits in a vector register.
  std::optional<int64_t> vlen;
  /// Whether the tail and the masked-off elements of a result become all ones
  /// where the code lets them. Otherwise they keep their values.
  std::optional<bool> fillsAgnostic;
  /// Makes `EmulatedModel::getInstructions` work, and the model slower.
  bool countsInstructions = false;
};

/// qemu's user-mode emulator, set up as a core with what some code needs.
struct Qemu {
  /// The lengths of vector register that qemu has, in bits.
  static constexpr int64_t kShortestVector = 128;
  static constexpr int64_t kLongestVector = 1024;

  /// Finds the emulator for the RISC-V ELF file at `path`. Throws if it is not
  /// installed, or if the code cannot run with `options`.
  static Qemu forFile(const std::string &path, const EmulatorOptions &options);

  /// The emulator's path and options, which a program's path follows.
  std::vector<std::string> command;
  unsigned pointerBytes;
  /// 0 if the core has no vector unit.
  int64_t vlen;
};

} // namespace mlir::ingot

#endif // INGOT_EMULATOR_QEMU_H
