//===- NestWriter.h - Write a nest as ops on tensors ------------*- C++ -*-===//

#ifndef INGOT_LIB_FUSE_NESTWRITER_H
#define INGOT_LIB_FUSE_NESTWRITER_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Builds `nest` as the ops that `Nest::ofKernel` reads, and returns one tensor
/// for each write. Those have the same elements in the same order as the
/// originals, but the shape of the nest's loops.
SmallVector<Value> writeNest(OpBuilder &b, Location loc, const Nest &nest);

} // namespace mlir::ingot

#endif // INGOT_LIB_FUSE_NESTWRITER_H
