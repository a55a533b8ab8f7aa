//===- Damage.h - Reporting a library that cannot be read -------*- C++ -*-===//

#ifndef INGOT_EMULATOR_DAMAGE_H
#define INGOT_EMULATOR_DAMAGE_H

#include "ingot/Runtime/Error.h"
#include "llvm/Support/Error.h"

namespace mlir::ingot {

[[noreturn]] inline void reportDamage(const std::string &cause) {
  throw runtime::Error("the library is damaged: " + cause);
}

/// Returns what was read from a library.
template <typename T>
T takeUndamaged(llvm::Expected<T> value) {
  if (!value)
    reportDamage(llvm::toString(value.takeError()));
  return std::move(*value);
}

} // namespace mlir::ingot

#endif // INGOT_EMULATOR_DAMAGE_H
