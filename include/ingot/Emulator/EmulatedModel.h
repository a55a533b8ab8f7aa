//===- EmulatedModel.h - A RISC-V library, run through qemu -----*- C++ -*-===//
//
// qemu runs only the model and a monitor of a few hundred bytes, which Ingot
// assembles itself. So a run needs no RISC-V toolchain, and takes a few
// milliseconds more than the model does.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_EMULATOR_EMULATEDMODEL_H
#define INGOT_EMULATOR_EMULATEDMODEL_H

#include "ingot/Emulator/Qemu.h"
#include "ingot/Runtime/Abi.h"

#include <memory>

namespace mlir::ingot {

/// The functions of a descriptor take no context, so only one of these may
/// exist at a time.
class EmulatedModel {
public:
  /// Starts qemu, and loads the model `name` from the library at `path`. Throws
  /// if it cannot.
  EmulatedModel(const std::string &path, const std::string &name,
                const EmulatorOptions &options);
  ~EmulatedModel();

  /// Returns a descriptor for this process, whose functions copy their buffers
  /// to and from the emulated one. They throw if the model crashes.
  const ingot_descriptor &getDescriptor() const;

  /// Returns the bits in a vector register, or 0 if there is no vector unit.
  int64_t getVlen() const;

  /// Returns the instructions that the last `run` without an executor executed.
  uint64_t getInstructions() const;

private:
  class Proxy;
  std::unique_ptr<Proxy> proxy;
};

} // namespace mlir::ingot

#endif // INGOT_EMULATOR_EMULATEDMODEL_H
