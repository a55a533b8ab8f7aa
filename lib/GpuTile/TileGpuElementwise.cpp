//===- TileGpuElementwise.cpp - Elementwise ops and transposes ------------===//

#include "GpuLowerings.h"
#include "ResultGrid.h"
#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;

/// The width of a bank of shared memory.
static constexpr int64_t kTransposeBankBytes = 4;

LogicalResult ingot::tileGpuElementwise(BlockBuilder &b, const Nest &nest,
                                        ScheduleAttr schedule) {
  if (nest.anchor || !isParallelLoop(nest, schedule.getVectorLoop()))
    return failure();
  if (schedule.getRowLoop() >= 0)
    return tileGpuTranspose(b, nest, schedule);
  forEachThreadsRuns(b, nest, schedule.getVectorLoop(), schedule.getLanes(),
                     schedule.getVectors(),
                     [&](ArrayRef<Run> runs) { b.addTail(nest, runs); });
  return success();
}

namespace {
/// Runs a square tile in a block. An operand that is contiguous along the rows
/// is read that way and turned in shared memory, so that all global accesses
/// are coalesced.
class TransposedTile {
public:
  TransposedTile(BlockBuilder &b, const Nest &nest, ScheduleAttr schedule);

  void build(const Indices &origin);

private:
  /// A run, and where it starts in the tile.
  struct Part {
    Run run;
    Index along;
    Index across;
  };
  /// A read's copy of the tile, with one line for each column.
  struct Stage {
    Value buffer;
    int64_t pitch = 0;
  };

  SmallVector<Part, 0> getParts(const Indices &origin, int64_t along,
                                int64_t across);
  BlockBuilder::Operands getOperands(const Part &part);

  BlockBuilder &b;
  const Nest &nest;
  int64_t rowLoop;
  int64_t columnLoop;
  int64_t side;
  int64_t lanes;
  /// For each read. It has no buffer if it is read where it is.
  SmallVector<Stage> stages;
};
} // namespace

TransposedTile::TransposedTile(BlockBuilder &b, const Nest &nest,
                               ScheduleAttr schedule)
    : b(b), nest(nest), rowLoop(schedule.getRowLoop()),
      columnLoop(schedule.getVectorLoop()), side(schedule.getTaskRows()),
      lanes(schedule.getLanes()) {
  int64_t room = b.getTarget().sharedBytes;
  for (const auto &[scalar, read] : nest.tail.reads) {
    Stage &stage = stages.emplace_back();
    if (!read.source || read.strides[rowLoop] != 1 ||
        !read.variesAlong(columnLoop) || read.strides[columnLoop] == 1)
      continue;
    Type element = getElementTypeOrSelf(read.source);
    int64_t bytes = getElementBytes(element);
    // Each line starts one bank further on than the last.
    stage.pitch = side + llvm::divideCeilSigned(kTransposeBankBytes, bytes);
    room -=
        llvm::divideCeilSigned(side * stage.pitch * bytes, kGpuAccessBytes) *
        kGpuAccessBytes;
    if (room >= 0)
      stage.buffer = b.addShared(element, side * stage.pitch);
  }
}

/// Returns this thread's share of the tile, as runs of the loop `along`.
SmallVector<TransposedTile::Part, 0>
TransposedTile::getParts(const Indices &origin, int64_t along, int64_t across) {
  int64_t runsInLine = side / lanes;
  Index thread = b.getThread();
  Index start = thread % runsInLine * lanes;
  Index firstLine = thread / runsInLine;
  SmallVector<Part, 0> parts;
  for (int64_t skip = 0; skip < side; skip += b.getThreads() / runsInLine) {
    Indices at = origin;
    at[along] = at[along] + start;
    at[across] = at[across] + firstLine + skip;
    parts.push_back(
        {b.getRun(nest, at, along, lanes), start, firstLine + skip});
  }
  return parts;
}

BlockBuilder::Operands TransposedTile::getOperands(const Part &part) {
  BlockBuilder::Operands operands(lanes);
  for (auto [read, stage] : llvm::zip_equal(nest.tail.reads, stages)) {
    Scalars elements;
    if (!stage.buffer)
      elements = b.load(read.access, part.run);
    for (int64_t lane = std::ssize(elements); lane < lanes; ++lane)
      elements.append(b.loadAt(stage.buffer, (part.along + lane) * stage.pitch +
                                                 part.across));
    for (auto [lane, element] : llvm::zip_equal(operands, elements))
      lane.push_back(element);
  }
  return operands;
}

void TransposedTile::build(const Indices &origin) {
  SmallVector<Part, 0> columns = getParts(origin, rowLoop, columnLoop);
  for (auto [read, stage] : llvm::zip_equal(nest.tail.reads, stages)) {
    if (!stage.buffer)
      continue;
    SmallVector<Scalars> loaded;
    for (const Part &part : columns)
      loaded.push_back(b.load(read.access, part.run));
    for (auto [part, elements] : llvm::zip_equal(columns, loaded))
      b.storeAt(stage.buffer, part.across * stage.pitch + part.along, elements);
  }
  b.addBarrier();
  for (const Part &part : getParts(origin, columnLoop, rowLoop))
    b.finishRun(nest, part.run, getOperands(part));
}

LogicalResult ingot::tileGpuTranspose(BlockBuilder &b, const Nest &nest,
                                      ScheduleAttr schedule) {
  int64_t side = schedule.getTaskRows();
  int64_t runsInLine = side / schedule.getLanes();
  if (!isParallelLoop(nest, schedule.getRowLoop()) ||
      schedule.getTaskColumns() != side || side % schedule.getLanes() != 0 ||
      b.getThreads() % runsInLine != 0 ||
      side * runsInLine % b.getThreads() != 0)
    return failure();
  ResultGrid grid(b, nest, schedule.getVectorLoop(), side,
                  schedule.getRowLoop(), side);
  TransposedTile tile(b, nest, schedule);
  b.forEachBlock(grid.getCount(), [&](ArrayRef<Index> block) {
    tile.build(grid.getOrigin(block.front()));
  });
  return success();
}
