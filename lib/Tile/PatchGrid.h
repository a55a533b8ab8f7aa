//===- PatchGrid.h - A convolution's results, cut into patches --*- C++ -*-===//

#ifndef INGOT_LIB_TILE_PATCHGRID_H
#define INGOT_LIB_TILE_PATCHGRID_H

#include "KernelBuilder.h"
#include "ingot/Nest/Convolution.h"

namespace mlir::ingot {

/// Relates the loops of a Winograd kernel to those of its convolution.
class PatchGrid {
public:
  /// The kernel's loops. A slice is an image or a group, which no task spans.
  /// `Row` and `Column` go over the products of one patch.
  enum Axes : uint8_t { Slice, Patch, Row, Column, Filter, Channel, NumLoops };

  PatchGrid(KernelBuilder &b, const Convolution &conv, ScheduleAttr schedule);

  /// All the iterations of the kernel's loops.
  const Tile &getWhole() const { return whole; }

  /// Returns the convolution's iterations for the first slice of `tile`.
  Tile locateSlice(const Tile &tile) const;

  /// The same for its first patch, which is short at the image's far edges.
  Tile locatePatch(const Tile &tile) const;

  /// Returns which input to read in place of the one that is `step` into
  /// `patch` along `slide`, and a factor for it. That is 1, or 0 for an input
  /// outside the image. It is null if none can be outside.
  std::pair<Extent, Value> clampInput(const Tile &patch, const Slide &slide,
                                      const Extent &step) const;

private:
  /// One loop of the convolution, in `count` pieces of `size` iterations.
  struct Division {
    int64_t loop;
    int64_t size;
    Extent count;
  };

  Tile narrowToPiece(Tile tile, ArrayRef<Division> divisions,
                     const Offset &index) const;

  KernelBuilder &b;
  const Convolution &conv;
  SmallVector<Division> slices;
  SmallVector<Division> patches;
  Tile whole;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_PATCHGRID_H
