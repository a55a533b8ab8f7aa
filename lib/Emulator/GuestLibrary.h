//===- GuestLibrary.h - Loading a library into the guest --------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUESTLIBRARY_H
#define INGOT_LIB_EMULATOR_GUESTLIBRARY_H

#include "GuestMemory.h"

namespace mlir::ingot {

/// Loads the shared library at `path`, and returns the address of its `symbol`.
/// A model imports only what the monitor has, so this needs neither a dynamic
/// linker nor a C library for RISC-V.
uint64_t loadGuestLibrary(const std::string &path, llvm::StringRef symbol,
                          Guest &guest, GuestMemory &memory);

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUESTLIBRARY_H
