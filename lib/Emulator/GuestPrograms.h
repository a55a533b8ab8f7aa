//===- GuestPrograms.h - What Ingot gives qemu to run -----------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUESTPROGRAMS_H
#define INGOT_LIB_EMULATOR_GUESTPROGRAMS_H

#include "llvm/ADT/StringMap.h"

#include <string>

namespace mlir::ingot {

/// Monitor.s, assembled.
struct Monitor {
  /// The bytes of an executable file.
  std::string file;
  /// The address of each label.
  llvm::StringMap<uint64_t> labels;
};

/// Assembles a monitor whose first thread serves the socket `channel`.
Monitor assembleMonitor(unsigned pointerBytes, int channel);

/// Returns the bytes of the shared library that Counter.c builds.
llvm::StringRef getCounterPlugin();

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUESTPROGRAMS_H
