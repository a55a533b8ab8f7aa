//===- TileSplitSoftmax.cpp - The two phases of a split softmax -----------===//
//
// A chunk is summarized by its maximum and its sum. The pair stays accurate
// however large the logits are, which one log-sum-exp would not.
//
//===----------------------------------------------------------------------===//

#include "ChunkTiler.h"
#include "Lowerings.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Tile/ShiftedExp.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// The elements of a block, along the lanes and in one lane. Two blocks fit L1,
/// and the sum in each lane is short enough to be accurate.
static constexpr int64_t kBlockAlongLanes = 2048;
static constexpr int64_t kBlockInOneLane = 128;

/// Returns a maximum to start from. It is finite, so that a chunk of -inf has a
/// sum of zero and not NaN.
static Value buildLowestFinite(KernelBuilder &b, Type type) {
  APFloat lowest = APFloat::getLargest(
      cast<FloatType>(type).getFloatSemantics(), /*Negative=*/true);
  return arith::ConstantOp::create(b, b.getFloatAttr(type, lowest));
}

/// Prefetches one line of each page that `reads` walk in `block`. Hardware
/// fetches the rest, but does not cross into a page by itself.
static void touchPages(KernelBuilder &b, ArrayRef<Access> reads,
                       const Tile &block, int64_t row) {
  constexpr int64_t kPageBytes = 4096;
  for (const Access &read : reads) {
    if (!read.source || read.strides[row] != 1)
      continue;
    int64_t page =
        kPageBytes / getElementBytes(getElementTypeOrSelf(read.source));
    for (int64_t first = 0; first < block[row].extent.getFactor();
         first += page)
      b.addPrefetch(read.source, block.narrow(row, first, 1).locate(read));
  }
}

/// Finds the maximum of each block while it exponentiates the one before, so
/// that the arithmetic hides the wait for memory.
SmallVector<Access> ChunkTiler::summarizeExponentials() {
  auto value = [&](const auto &index) {
    return index.buildValue(b, b.getLoc());
  };
  Cut blocks{row, across.empty() ? kBlockAlongLanes : kBlockInOneLane};
  auto atMostABlock = [&](Value n) {
    return Extent::of(
        b.createOrFold<arith::MinUIOp>(n, value(Extent(blocks.size))));
  };
  auto getEnd = [&](const Tile &range) {
    Offset end = range[row].start;
    return value(end += range[row].extent);
  };
  size_t numReads = nest.head.reads.size();
  VectorPlan single{plan.loop, plan.lanes};

  Access next = addStatistic(buildLowestFinite(b, type));
  b.addGeneric(tile.narrow(row, 0, atMostABlock(value(tile[row].extent))),
               single, getReads(), next, [&](ValueRange elements) {
                 return SmallVector<Value>{
                     b.raiseMaximum(buildInput(elements), elements.back())};
               });

  Access maximum = addStatistic(b.getConstant(type, 0));
  Access total = addStatistic(b.getConstant(type, 0));
  b.forEachBlock(tile, blocks, [&](const Tile &block) {
    addUpdate(next, maximum, [](ValueRange e) { return e[0]; });
    // Near the end, what lies ahead overlaps the block, which does no harm.
    Value end = getEnd(tile);
    Extent lead = atMostABlock(arith::SubIOp::create(b, end, getEnd(block)));
    SmallVector<Access> reads = getReads(maximum);
    for (Access ahead : getReads()) {
      ahead.offset += ahead.strides[row] * lead;
      reads.push_back(ahead);
    }
    if (across.empty())
      touchPages(b, getReads(), block.narrow(row, 2 * blocks.size, blocks.size),
                 row);
    Access sum = addStatistic(b.getConstant(type, 0));
    b.addGeneric(block, single, reads, {sum, next}, [&](ValueRange e) {
      Value exp = buildShiftedExp(b, buildInput(e), e[numReads]);
      Value ahead = buildInput(e.drop_front(numReads + 1));
      return SmallVector<Value>{add(e[e.size() - 2], exp),
                                b.raiseMaximum(ahead, e.back())};
    });
    // These factors compound, so they take the more accurate exp.
    addUpdate({sum, maximum, next}, total, [&](ValueRange e) {
      Value factor = math::ExpOp::create(b, subtract(e[1], e[2]));
      return multiply(add(e[3], e[0]), factor);
    });
  });
  return {next, total};
}

void ChunkTiler::applySoftmax(SoftmaxOp op) {
  const Access &maxima = nest.operands[0];
  Access maximum = addStatistic(buildLowestFinite(b, type));
  b.addGeneric(summary, {plan.loop, plan.lanes}, maxima, maximum,
               [&](ValueRange e) {
                 return SmallVector<Value>{b.raiseMaximum(e[0], e[1])};
               });
  Access sum = addSums(summary, {maxima, nest.operands[1], maximum}, 1,
                       [&](ValueRange e) {
                         return SmallVector<Value>{
                             multiply(buildShiftedExp(b, e[0], e[2]), e[1])};
                       })
                   .front();

  if (op.getLog()) {
    addUpdate({}, sum, [&](ValueRange e) -> Value {
      return math::LogOp::create(b, e[0]);
    });
    return addResults({maximum, sum}, [&](Value x, ValueRange e) {
      return subtract(subtract(x, e[0]), e[1]);
    });
  }
  addUpdate({}, sum,
            [&](ValueRange e) { return divide(b.getConstant(type, 1), e[0]); });
  // The constants of exp leave no registers for a second vector.
  plan.vectors = 1;
  addResults({maximum, sum}, [&](Value x, ValueRange e) {
    return multiply(buildShiftedExp(b, x, e[0]), e[1]);
  });
}
