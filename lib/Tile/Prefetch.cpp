//===- Prefetch.cpp - Fetch what hardware does not foresee ----------------===//

#include "Prefetch.h"

#include "ingot/Dialect/Weights.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr int64_t kCacheLineBytes = 64;

/// A core has about this many misses in flight, and more would stall the tile.
static constexpr int64_t kMaxPrefetchedLines = 16;

static int64_t countElementsInLine(Value tensor) {
  return kCacheLineBytes / getElementBytes(getElementTypeOrSelf(tensor));
}

void ingot::prefetchTail(KernelBuilder &b, const Nest &nest,
                         ScheduleAttr schedule, const Tile &tile) {
  int64_t rows = schedule.getRowLoop();
  int64_t columns = schedule.getVectorLoop();
  int64_t width = tile[columns].extent.getStatic().value_or(1);
  for (const auto &[scalar, access] :
       llvm::concat<const Element>(nest.tail.reads, nest.writes)) {
    if (!access.source || !access.variesAlong(rows) ||
        access.strides[columns] != 1)
      continue;
    for (int64_t row : llvm::seq(tile[rows].extent.getFactor()))
      for (int64_t column = 0; column < width;
           column += countElementsInLine(access.source))
        b.addPrefetch(access.source, tile.narrow(rows, row, 1)
                                         .narrow(columns, column, 1)
                                         .locate(access));
  }
}

void ingot::prefetchWeights(KernelBuilder &b, const Nest &nest,
                            ScheduleAttr schedule, const Tile &tile) {
  int64_t rows = schedule.getRowLoop();
  int64_t columns = schedule.getVectorLoop();
  std::optional<int64_t> height = nest.loops[rows].extent.getStatic();
  for (const auto &[scalar, read] : nest.head.reads) {
    auto type =
        read.source ? cast<RankedTensorType>(read.source.getType()) : nullptr;
    if (!height || !type || !type.getEncoding())
      continue;
    int64_t depth = type.getNumElements() / type.getShape().back();
    int64_t perRow = llvm::divideCeil(
        depth * schedule.getLanes() * schedule.getVectors(), *height);
    int64_t line = countElementsInLine(read.source);
    int64_t lines =
        llvm::divideCeil(perRow * tile[rows].extent.getFactor(), line);
    if (lines > kMaxPrefetchedLines)
      continue;
    Offset position = tile[columns].start;
    position += schedule.getByColumns() ? schedule.getTaskColumns()
                                        : nest.loops[columns].extent;
    position = position * depth;
    position += tile[rows].start * perRow;
    for (int64_t index = 0; index < lines; ++index, position += line)
      b.addPrefetch(read.source, position);
  }
}
