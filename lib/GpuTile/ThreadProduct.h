//===- ThreadProduct.h - A thread's share of a block's tile -----*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_THREADPRODUCT_H
#define INGOT_LIB_GPUTILE_THREADPRODUCT_H

#include "BlockBuilder.h"
#include "ingot/Schedule/BlockTile.h"

namespace mlir::ingot {

/// Which of a block's results a thread has sums for, and how it adds a step in
/// shared memory to them. Its sums are in row-major order.
class ThreadProduct {
public:
  ThreadProduct(BlockBuilder &b, const BlockTile &tile, Type element);

  /// Adds the products of the factors that start at `left` and `right`.
  void multiply(Value shared, const Index &left, const Index &right,
                Scalars &sums);

  /// Where the thread's rows or columns are in the block's tile: in runs of
  /// `lanes`, the first at `first`, and each `stride` after the one before.
  struct Spread {
    Index first;
    int64_t lanes = 1;
    int64_t stride = 1;
  };
  Index getRow(int64_t index) const;
  Index getColumn(int64_t index) const;
  int64_t getColumnLanes() const { return columns.lanes; }

private:
  void multiplyScalars(Value shared, const Index &left, const Index &right,
                       Scalars &sums);
  void multiplyByMma(Value shared, const Index &left, const Index &right,
                     Scalars &sums);

  BlockBuilder &b;
  const BlockTile &tile;
  /// The type of the factors, if `mma.sync` takes them.
  Type element;
  Index slice;
  Spread rows, columns;
  /// With `mma.sync`, the first row and column of the thread's subgroup.
  Index subgroupRow, subgroupColumn;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_THREADPRODUCT_H
