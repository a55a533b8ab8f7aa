//===- NestWriter.h - Write a nest as ops on tensors ------------*- C++ -*-===//

#ifndef INGOT_FUSE_NESTWRITER_H
#define INGOT_FUSE_NESTWRITER_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Builds `nest` as the ops that `Nest::ofKernel` reads, and returns one tensor
/// for each write. Those have the same elements in the same order as the
/// originals, but the shape of the nest's loops.
SmallVector<Value> writeNest(OpBuilder &b, Location loc, const Nest &nest);

/// Builds an `ingot.fused` that yields what `buildBody` returns.
FusedOp buildFused(OpBuilder &b, Location loc,
                   function_ref<SmallVector<Value>(OpBuilder &)> buildBody);

} // namespace mlir::ingot

#endif // INGOT_FUSE_NESTWRITER_H
