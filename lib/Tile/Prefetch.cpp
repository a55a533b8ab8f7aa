//===- Prefetch.cpp - Fetch what hardware does not foresee ----------------===//

#include "Prefetch.h"

#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr int64_t kCacheLineBytes = 64;

int64_t ingot::countElementsInLine(Value tensor) {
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

/// Returns `ceil(total / parts)`.
static Extent getShare(KernelBuilder &b, int64_t total, const Extent &parts) {
  return Extent::of(b.createOrFold<arith::CeilDivUIOp>(
      arith::ConstantIndexOp::create(b, total),
      parts.buildValue(b, b.getLoc())));
}

/// Returns how far it is from a panel of `weights` to the same panel of the
/// next block.
static Extent getBlockDistance(const Nest &nest, ScheduleAttr schedule,
                               const Access &weights) {
  auto type = cast<RankedTensorType>(weights.source.getType());
  int64_t columns = type.getShape().back();
  if (schedule.getTaskColumns() < columns && schedule.getByColumns())
    return type.getNumElements() / columns * schedule.getTaskColumns();
  // Each head of a projection has weights of its own.
  SmallVector<int64_t> parallel = nest.getLoops(Role::Parallel);
  for (int64_t loop : llvm::reverse(parallel))
    if (loop != schedule.getVectorLoop() && weights.variesAlong(loop))
      return weights.strides[loop];
  return type.getNumElements();
}

Access ingot::getWeightsAhead(KernelBuilder &b, const Nest &nest,
                              ScheduleAttr schedule, const Tile &tile,
                              const Access &weights) {
  int64_t width = schedule.getLanes() * schedule.getVectors();
  Access ahead{weights.source, weights.offset, Shape(nest.getNumLoops(), 0)};
  ahead.offset += getBlockDistance(nest, schedule, weights);

  // All the rows that read a panel fetch equal parts of the next, in order.
  Offset earlierRows;
  Extent rows = 1;
  SmallVector<int64_t> parallel = nest.getLoops(Role::Parallel);
  for (int64_t loop : llvm::reverse(parallel)) {
    ahead.offset += tile[loop].start * weights.strides[loop];
    if (weights.variesAlong(loop))
      continue;
    earlierRows += tile[loop].start * rows;
    rows = rows * nest.loops[loop].extent;
  }
  SmallVector<int64_t> reductions = nest.getLoops(Role::Reduction);
  int64_t steps = product(nest.getExtents(reductions)).getFactor();
  ahead.offset += earlierRows * getShare(b, steps * width, rows);

  // A turn fetches one line, so very few rows leave some of their parts out.
  int64_t height = tile[schedule.getRowLoop()].extent.getFactor();
  Extent pace = Extent::of(b.createOrFold<arith::MinUIOp>(
      getShare(b, width * height, rows).buildValue(b, b.getLoc()),
      arith::ConstantIndexOp::create(b, countElementsInLine(weights.source) /
                                            schedule.getUnroll() /
                                            schedule.getGroup())));
  for (int64_t loop : llvm::reverse(reductions)) {
    ahead.strides[loop] = pace;
    pace = pace * nest.loops[loop].extent;
  }
  return ahead;
}
