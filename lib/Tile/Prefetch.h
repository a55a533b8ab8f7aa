//===- Prefetch.h - Fetch what hardware does not foresee --------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_PREFETCH_H
#define INGOT_LIB_TILE_PREFETCH_H

#include "KernelBuilder.h"

namespace mlir::ingot {

/// Returns how many elements of `tensor` a cache line holds.
int64_t countElementsInLine(Value tensor);

/// Fetches the lines that the tail of a register tile will read and write.
/// Those are a line from each of many rows, more streams than the processor
/// follows.
void prefetchTail(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
                  const Tile &tile);

/// Returns what a register tile should fetch as it steps through a panel of
/// `weights`: its share of the next block, so that the first rows to meet that
/// do not wait for memory. Weights lie in order of use, so the block after the
/// last is the next kernel's.
Access getWeightsAhead(KernelBuilder &b, const Nest &nest,
                       ScheduleAttr schedule, const Tile &tile,
                       const Access &weights);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_PREFETCH_H
