//===- LaneOps.h - Scalar ops on blocks of scalars --------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_LANEOPS_H
#define INGOT_LIB_FOLD_LANEOPS_H

#include "Lanes.h"
#include "mlir/IR/Operation.h"

namespace mlir::ingot {

/// Computes a block of results from a block of each operand.
using LaneOp = std::function<void(MutableArrayRef<Lane> results,
                                  ArrayRef<const Lane *> operands)>;

/// Returns what an arith or math op computes before its result is rounded, or
/// wrapped, to its type. Where that is undefined, it gives some value. Returns
/// null for an op that is not known.
LaneOp getLaneOp(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_LANEOPS_H
