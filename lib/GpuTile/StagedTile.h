//===- StagedTile.h - A tile on its way to shared memory --------*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_STAGEDTILE_H
#define INGOT_LIB_GPUTILE_STAGEDTILE_H

#include "BlockBuilder.h"

namespace mlir::ingot {

/// Copies tiles of an operand into a shared buffer, with zeros past the ends of
/// their two loops. It takes two steps, so that other work can hide the loads.
class StagedTile {
public:
  struct Side {
    int64_t loop;
    int64_t size;
  };

  /// In `buffer`, a tile has its rows `pitch` elements apart.
  StagedTile(BlockBuilder &b, const Nest &nest, const Access &access, Side rows,
             Side columns, Value buffer, int64_t pitch);

  /// Loads the thread's share of the tile that starts at `origin`, as a vector
  /// for each access.
  Scalars fetch(ArrayRef<Index> origin) const;
  void deposit(ValueRange share) const;

private:
  /// Where a run of the thread's share lies in the tile, if it does.
  struct Place {
    Index row;
    Index column;
    Value guard;
  };
  SmallVector<Place> getPlaces() const;

  BlockBuilder &b;
  const Nest &nest;
  const Access &access;
  Side rows;
  Side columns;
  Value buffer;
  int64_t pitch;
  int64_t lanes = 1;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_STAGEDTILE_H
