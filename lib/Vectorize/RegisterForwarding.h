//===- RegisterForwarding.h - Keep scalable tiles in registers --*- C++ -*-===//

#ifndef INGOT_LIB_VECTORIZE_REGISTERFORWARDING_H
#define INGOT_LIB_VECTORIZE_REGISTERFORWARDING_H

#include "mlir/IR/Operation.h"

namespace mlir::ingot {

/// Replaces each buffer under `root` that is marked `ingot.registers` by the
/// vectors that are stored in it, if it is only used by whole rows and in its
/// own block. LLVM does this itself, but only for vectors of a known length.
void forwardRegisters(Operation *root);

} // namespace mlir::ingot

#endif // INGOT_LIB_VECTORIZE_REGISTERFORWARDING_H
