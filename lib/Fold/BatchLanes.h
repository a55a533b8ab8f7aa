//===- BatchLanes.h - Run vectors along a batch -----------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_BATCHLANES_H
#define INGOT_LIB_FOLD_BATCHLANES_H

#include "IndexCode.h"

namespace mlir::ingot {

/// A read at a tabulated position is a gather if the position changes along the
/// result's innermost loop. This merges the parallel loops that are not in
/// `tabulated`, and whose indices the body does not use, into a new innermost
/// loop, along which transposed copies of the inputs are contiguous.
///
/// Returns the op that replaces `op`, or null if there is no need for that or
/// too few lanes to fill. The other loops keep their numbers.
linalg::GenericOp runLanesAlongBatch(linalg::GenericOp op, LoopSet tabulated);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_BATCHLANES_H
