//===- Decompose.h - What softmax, norms and attention mean -----*- C++ -*-===//

#ifndef INGOT_RAISE_DECOMPOSE_H
#define INGOT_RAISE_DECOMPOSE_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::ingot {

/// Replaces an `ingot.softmax`, `ingot.norm` or `ingot.attention` with
/// `linalg.generic` ops. Fails, and changes nothing, for any other op.
LogicalResult decompose(RewriterBase &rewriter, Operation *op);

} // namespace mlir::ingot

#endif // INGOT_RAISE_DECOMPOSE_H
