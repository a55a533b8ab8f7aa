//===- PatchPrefetch.h - Fetch ahead of a Winograd kernel -------*- C++ -*-===//
//
// Its transforms have little arithmetic to hide a miss behind, so what they
// need is fetched from memory during its products: a little for every
// `element` of a transformed patch, in every block of channels.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TILE_PATCHPREFETCH_H
#define INGOT_LIB_TILE_PATCHPREFETCH_H

#include "PatchGrid.h"

namespace mlir::ingot {

/// Fetches a share of the next block of `filter`. After the last block comes
/// the next kernel's weight.
void prefetchFilterBlock(KernelBuilder &b, const PatchGrid &grid,
                         ScheduleAttr schedule, const Tile &element,
                         const Access &filter);

/// Fetches what the tail reads and writes for one of the task's patches, and a
/// share of the channels of one of the next task's.
void prefetchPatch(KernelBuilder &b, const PatchGrid &grid,
                   const Convolution &conv, ScheduleAttr schedule,
                   const Tile &element);

/// While the image's `lines` are transformed in one `column` of a patch,
/// fetches the same of the next patch. Those that an earlier row of patches has
/// read have left L2.
void prefetchNextInputs(KernelBuilder &b, const Convolution &conv,
                        ScheduleAttr schedule, const Tile &column,
                        ArrayRef<Access> lines);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_PATCHPREFETCH_H
