//===- ReaderGuard.h - Surviving MLIR's readers -----------------*- C++ -*-===//

#ifndef INGOT_TOOLS_INGOT_READERGUARD_H
#define INGOT_TOOLS_INGOT_READERGUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>

namespace mlir::ingot {

/// Calls `read`, which loads the model at `path`. MLIR's parser recurses
/// without a limit, its bytecode reader allocates whatever a file asks for, and
/// TOSA's verifiers abort on some ops. Any of those ends the process with a
/// message and status 1, so nothing may have been written yet.
void guardReader(const std::string &path, llvm::function_ref<void()> read);

} // namespace mlir::ingot

#endif // INGOT_TOOLS_INGOT_READERGUARD_H
