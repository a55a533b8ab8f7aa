//===- Fallback.h - Why a kernel is generic ---------------------*- C++ -*-===//

#ifndef INGOT_LIB_INSPECT_FALLBACK_H
#define INGOT_LIB_INSPECT_FALLBACK_H

#include "mlir/IR/Block.h"

#include <string>

namespace mlir::ingot::inspect {

/// Returns, as a sentence, what keeps the tuned lowerings from the `body` of an
/// `ingot.fused`.
std::string explainFallback(Block &body);

} // namespace mlir::ingot::inspect

#endif // INGOT_LIB_INSPECT_FALLBACK_H
