//===- ConcatPlan.h - Which tensors live in a concatenation -----*- C++ -*-===//

#ifndef INGOT_LIB_FUSE_CONCATPLAN_H
#define INGOT_LIB_FUSE_CONCATPLAN_H

#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {

/// The result of a concatenation that no other one holds, as a matrix.
struct SharedMatrix {
  Extent rows;
  int64_t width;
};

/// Some columns of one of a plan's matrices.
struct ColumnPlace {
  size_t matrix;
  int64_t first;
  int64_t width;
  bool operator==(const ColumnPlace &) const = default;
};

/// An input of a concatenation that is not computed in its place.
struct CopiedInput {
  size_t index;
  ColumnPlace place;
};

struct ConcatPlan {
  SmallVector<SharedMatrix> matrices;
  /// Where results of groups live, those of `concatenations` among them.
  llvm::MapVector<Value, ColumnPlace> places;
  /// The concatenations that go, and the copies that are left of each.
  DenseMap<Operation *, SmallVector<CopiedInput, 0>> concatenations;
};

/// Returns the concatenation that is all that `fused` does, or null.
tensor::ConcatOp getConcatenation(FusedOp fused);

/// Decides for the groups of `block`. Changes no IR.
ConcatPlan planConcatenations(Block &block, const DominanceInfo &dominance);

} // namespace mlir::ingot

#endif // INGOT_LIB_FUSE_CONCATPLAN_H
