//===- Refusal.h - Giving up on a model -------------------------*- C++ -*-===//

#ifndef INGOT_LOWERING_REFUSAL_H
#define INGOT_LOWERING_REFUSAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/Twine.h"

#include <stdexcept>

namespace mlir::ingot::lowering {

/// Why a model cannot be imported. Almost every step of a lowering depends on
/// an unchecked file, so this is thrown. It never leaves an importer, nor
/// passes through a frame of MLIR's.
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Thrown in place of a `Refusal` that has become a diagnostic.
struct Reported : std::exception {};

[[noreturn]] inline void refuse(const Twine &cause) {
  throw Refusal(cause.str());
}

inline void require(bool condition, const Twine &cause) {
  if (!condition)
    refuse(cause);
}

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_REFUSAL_H
