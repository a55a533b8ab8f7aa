//===- PaddedWindows.cpp - Tiles that leave padding out -------------------===//

#include "PaddedWindows.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns the reduction loop that walks `bound`.
static int64_t getWindowLoop(const Nest &nest, const Bound &bound) {
  return *llvm::find_if(llvm::seq(nest.getNumLoops()), [&](int64_t loop) {
    return bound.steps[loop] != 0 && !nest.loops[loop].indexesResults();
  });
}

Tile ingot::skipPaddedSteps(KernelBuilder &b, const Nest &nest, int64_t rows,
                            Tile task) {
  for (const Element &read : nest.head.reads) {
    for (const Bound &bound : read.access.bounds) {
      if (rows >= 0 && bound.steps[rows] != 0)
        continue;
      int64_t window = getWindowLoop(nest, bound);
      int64_t steps = task[window].extent.getFactor();
      Access index{{}, {}, Shape(bound.steps.begin(), bound.steps.end())};
      index.offset += bound.start;
      Value first = task.locate(index).buildValue(b, b.getLoc());

      auto constant = [&](int64_t value) -> Value {
        return arith::ConstantIndexOp::create(b, value);
      };
      auto countStepsBefore = [&](int64_t limit) {
        Value distance = b.createOrFold<arith::SubIOp>(constant(limit), first);
        distance = b.createOrFold<arith::MaxSIOp>(distance, constant(0));
        Value count = b.createOrFold<arith::CeilDivUIOp>(
            distance, constant(bound.steps[window]));
        return b.createOrFold<arith::MinUIOp>(count, constant(steps));
      };
      Value begin = countStepsBefore(0);
      Value count =
          b.createOrFold<arith::SubIOp>(countStepsBefore(bound.size), begin);
      task = task.narrow(window, Extent::of(begin), Extent::of(count),
                         llvm::to_vector(llvm::seq(steps + 1)));
    }
  }
  return task;
}

void ingot::forEachRowTile(KernelBuilder &b, const Nest &nest, const Tile &task,
                           Cut cut, KernelBuilder::TileBody build) {
  auto [rows, height] = cut;
  const Bound *bound = rows < 0 ? nullptr : nest.findBound(rows);
  if (!bound)
    return b.forEachTile(task, cut, Remainder::StaticTiles, build);

  int64_t extent = task[rows].extent.getFactor();
  int64_t window = getWindowLoop(nest, *bound);
  int64_t reach = bound->steps[window] * (task[window].extent.getFactor() - 1);
  auto isInside = [&](int64_t row) {
    int64_t first = bound->start + (row * bound->steps[rows]);
    return row + height <= extent && first >= 0 &&
           first + ((height - 1) * bound->steps[rows]) + reach < bound->size;
  };
  for (int64_t row = 0, end = 0; row < extent; row = end) {
    end = std::min(row + height, extent);
    while (isInside(row) && isInside(end))
      end += height;
    b.forEachTile(task.narrow(rows, row, end - row), cut,
                  Remainder::StaticTiles, build);
  }
}

SmallVector<Tile> ingot::skipPaddedRows(const Nest &nest, int64_t rows,
                                        const Tile &tile) {
  const Bound *bound = rows < 0 ? nullptr : nest.findBound(rows);
  std::optional<int64_t> firstRow =
      bound ? tile[rows].start.getStatic() : std::nullopt;
  if (!firstRow)
    return {tile};

  int64_t window = getWindowLoop(nest, *bound);
  auto getRowsInside = [&](int64_t step) {
    int64_t first = bound->start + (*firstRow * bound->steps[rows]) +
                    (step * bound->steps[window]);
    auto countRowsBefore = [&](int64_t limit) {
      return std::clamp<int64_t>(
          llvm::divideCeilSigned(limit - first, bound->steps[rows]), 0,
          tile[rows].extent.getFactor());
    };
    return std::pair(countRowsBefore(0), countRowsBefore(bound->size));
  };
  SmallVector<Tile> boxes;
  int64_t steps = tile[window].extent.getFactor();
  for (int64_t step = 0, end = 0; step < steps; step = end) {
    auto [begin, stop] = getRowsInside(step);
    while (end < steps && getRowsInside(end) == std::pair(begin, stop))
      ++end;
    boxes.push_back(tile.narrow(rows, begin, stop - begin)
                        .narrow(window, step, end - step));
  }
  return boxes;
}
