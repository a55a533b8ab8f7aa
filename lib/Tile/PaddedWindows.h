//===- PaddedWindows.h - Tiles that leave padding out -----------*- C++ -*-===//
//
// Padding is never stored or read. A tile that meets it leaves out the steps of
// its window, or the rows of a step, that would read it. `rows` is the loop
// that register tiles unroll, or -1.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TILE_PADDEDWINDOWS_H
#define INGOT_LIB_TILE_PADDEDWINDOWS_H

#include "KernelBuilder.h"

namespace mlir::ingot {

/// Cuts each window loop to the steps that are not padding for the whole task.
Tile skipPaddedSteps(KernelBuilder &b, const Nest &nest, int64_t rows,
                     Tile task);

/// Walks the rows of `task` in tiles. Each that meets padding has a static
/// place.
void forEachRowTile(KernelBuilder &b, const Nest &nest, const Tile &task,
                    Cut cut, KernelBuilder::TileBody build);

/// Divides one of those tiles into boxes of rows by steps that hold no padding.
SmallVector<Tile> skipPaddedRows(const Nest &nest, int64_t rows,
                                 const Tile &tile);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_PADDEDWINDOWS_H
