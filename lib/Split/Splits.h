//===- Splits.h - One split for each kind of reduction ----------*- C++ -*-===//
//
// Each builds groups that give the results of a group, and leaves that alone.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_SPLIT_SPLITS_H
#define INGOT_LIB_SPLIT_SPLITS_H

#include "Chunking.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// Splits a softmax or a norm.
FusedOp splitRows(OpBuilder &b, Location loc, const Nest &nest,
                  const Chunking &chunking);

/// Splits an associative reduction.
FusedOp splitSums(OpBuilder &b, Location loc, const Nest &nest,
                  const Chunking &chunking);

} // namespace mlir::ingot

#endif // INGOT_LIB_SPLIT_SPLITS_H
