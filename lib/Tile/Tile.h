//===- Tile.h - A box of a nest's iterations --------------------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_TILE_H
#define INGOT_LIB_TILE_TILE_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Some consecutive iterations of one loop.
struct Span {
  Offset start;
  Extent extent;
  bool reduces = false;
  /// If the extent is dynamic but can only be one of a few numbers, those.
  SmallVector<int64_t, 2> choices;
};

/// A loop, and how many of its iterations a buffer has room for.
struct Axis {
  int64_t loop;
  Extent size;
};

/// A span for each loop of a nest.
///
/// Accesses keep the nest's own coordinates, those of a tile's private buffers
/// too, so narrowing a tile never has to change one.
class Tile {
public:
  /// All the iterations of `nest`.
  explicit Tile(const Nest &nest);

  const Span &operator[](int64_t loop) const { return spans[loop]; }
  int64_t getNumLoops() const { return std::ssize(spans); }

  /// Returns `extent` iterations of `loop`, after its first `skip`.
  Tile narrow(int64_t loop, const Extent &skip, const Extent &extent,
              ArrayRef<int64_t> choices = {}) const;

  /// Returns the tile with all but `loops` cut to their first iteration.
  Tile only(ArrayRef<int64_t> loops) const;

  /// Returns the tile in which just `loops` are reduced.
  Tile reducing(ArrayRef<int64_t> loops) const;

  /// Returns the tile with one more reduction loop, before `loop`.
  Tile withReduction(int64_t loop, const Extent &extent) const;

  /// Returns the position of `access` at the tile's first iteration.
  Offset locate(const Access &access) const;

  /// Returns the access to a row-major `buffer` that starts where the tile
  /// does.
  Access place(Value buffer, ArrayRef<Axis> axes) const;

private:
  SmallVector<Span> spans;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_TILE_H
