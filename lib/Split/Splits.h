//===- Splits.h - One split for each kind of reduction ----------*- C++ -*-===//
//
// Each builds groups that give the results of a group, and leaves that alone.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_SPLIT_SPLITS_H
#define INGOT_LIB_SPLIT_SPLITS_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Splits each row of a softmax or a norm into `chunks`.
FusedOp splitRows(OpBuilder &b, Location loc, const Nest &nest,
                  OpFoldResult chunks);

/// Splits `loop` of an associative reduction into chunks of `iterations`.
FusedOp splitSums(OpBuilder &b, Location loc, const Nest &nest, int64_t loop,
                  int64_t iterations);

} // namespace mlir::ingot

#endif // INGOT_LIB_SPLIT_SPLITS_H
