//===- TileGpuAssembly.cpp - Pads, concatenations and insertions ----------===//
//
// All pieces run at once, so where insertions overlap, the earlier piece leaves
// out the elements of the later one.
//
//===----------------------------------------------------------------------===//

#include "GpuLowerings.h"
#include "ResultGrid.h"
#include "ingot/Schedule/GpuLimits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `piece` writes the result's element at `position`. A slice's
/// strides fall, and each is more than the inner ones reach.
static Value isWrittenBy(BlockBuilder &b, const Nest &piece,
                         const Index &position) {
  const Access &write = piece.writes.front().access;
  Index rest = position - b.getIndex(write.offset);
  Value guard = b.isLess(-1, rest);
  rest = maximum(rest, 0);
  for (int64_t loop : llvm::seq(piece.getNumLoops())) {
    if (!write.variesAlong(loop))
      continue;
    Index stride = b.getIndex(write.strides[loop]);
    guard =
        b.both(guard, b.isLess(rest / stride, b.getSizes(piece, loop).front()));
    rest = rest % stride;
  }
  return b.both(guard, b.isEqual(rest, 0));
}

/// Returns the longest runs, up to `lanes`, that no edge of a piece cuts.
static int64_t getUncutLanes(BlockBuilder &b, const Assembly &assembly,
                             int64_t lanes) {
  for (const Nest &piece : assembly.pieces) {
    const Access &write = piece.writes.front().access;
    int64_t inner = piece.getInnermostLoop();
    if (write.strides[inner] != 1)
      return 1;
    lanes = std::gcd(lanes, b.getIndex(write.offset).getMultiple());
    for (auto [loop, stride] : llvm::enumerate(write.strides))
      lanes = std::gcd(lanes, std::cmp_equal(loop, inner)
                                  ? piece.loops[inner].extent.getFactor()
                                  : stride.getFactor());
  }
  return lanes;
}

LogicalResult ingot::tileGpuAssembly(BlockBuilder &b, const Assembly &assembly,
                                     ScheduleAttr schedule) {
  if (!canAssembleAtOnce(assembly))
    return failure();
  int64_t widest = schedule.getLanes();
  if (assembly.isOrdered)
    widest = getUncutLanes(b, assembly, widest);

  ArrayRef<Nest> later = assembly.pieces;
  for (const Nest &piece : assembly.pieces) {
    later = later.drop_front();
    auto build = [&](MutableArrayRef<Run> runs) {
      for (Run &run : runs) {
        for (const Nest &other :
             assembly.isOrdered ? later : ArrayRef<Nest>()) {
          Value isLost = isWrittenBy(
              b, other, b.locate(piece.writes.front().access, run.at));
          run.guard = b.both(run.guard,
                             b.select(isLost, b.getConstant(b.getI1Type(), 0),
                                      b.getConstant(b.getI1Type(), 1)));
        }
      }
      b.addTail(piece, runs);
    };
    int64_t loop = piece.getInnermostLoop();
    forEachThreadsRuns(b, piece, loop,
                       std::gcd(widest, chooseGpuLanes(piece, loop)),
                       schedule.getVectors(), build);
  }
  return success();
}
