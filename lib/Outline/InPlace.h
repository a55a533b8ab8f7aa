//===- InPlace.h - Updating what a loop carries -----------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTLINE_INPLACE_H
#define INGOT_LIB_OUTLINE_INPLACE_H

#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// If `fused` only inserts into a tensor that its loop carries and that nothing
/// else reads, makes it write only what it inserts, and returns that tensor for
/// its destination. Otherwise returns null.
Value makeInPlace(FusedOp fused);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTLINE_INPLACE_H
