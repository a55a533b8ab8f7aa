//===- BlockTile.cpp - How a GPU block runs a contraction -----------------===//

#include "ingot/Schedule/BlockTile.h"

#include "ingot/Dialect/Weights.h"
#include "ingot/Target/GpuAccess.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

static constexpr int64_t kSharedBanks = 32;

/// A longer piece of bytes would widen to stores that meet in four banks.
static constexpr int64_t kLongestPiece = 8;

/// A thread with at most this many sums has registers to spare, for a second
/// set of them and for the loads of several steps.
static constexpr int64_t kFewSums = 32;
static constexpr int64_t kRegistersAhead = 64;
static constexpr int64_t kMostStepsAhead = 8;

/// The steps in flight are unrolled, and should fit the instruction cache.
static constexpr int64_t kUnrolledMultiplyAdds = 1024;

static SharedLayout layOutFactor(const BlockTile &tile, const Factor &factor,
                                 int64_t outer) {
  // Threads that finish their own sums read neighbouring columns of one term,
  // so for them a factor that lies along the depth is turned as it is stored.
  bool alongDepth = factor.liesAlongDepth && (tile.usesMma || tile.slices > 1);
  int64_t length = alongDepth ? tile.step : outer;
  int64_t pitch = length;
  // Eight threads that make the widest access meet in no bank of shared memory
  // if their addresses are an odd number of such accesses apart.
  int64_t access = kGpuAccessBytes / tile.stagedBytes;
  if ((tile.usesMma || factor.liesAlongDepth) && length >= access)
    pitch = (length / access | 1) * access;

  int64_t widest =
      tile.usesMma ? kLongestPiece : kGpuAccessBytes / factor.elementBytes;
  int64_t piece = std::min(
      {widest, kLongestPiece, factor.liesAlongDepth ? tile.step : outer});
  return {alongDepth,
          alongDepth ? outer : tile.step,
          length,
          pitch,
          piece,
          llvm::divideCeilSigned(outer * tile.step, piece * tile.threads)};
}

static int64_t countStepRegisters(const Nest &nest, const Factor &factor,
                                  ArrayRef<int64_t> depth,
                                  const SharedLayout &layout) {
  // A piece is loaded in parts if it spans loops, or may be partly padding.
  ArrayRef<int64_t> along = factor.liesAlongDepth ? depth : factor.outer;
  int64_t lanes = layout.piece;
  if (along.size() > 1)
    lanes = std::gcd(lanes, nest.loops[along.back()].extent.getFactor());
  bool isIrregular = factor.outer.size() > 1;
  for (const Element &read : factor.formula.reads) {
    for (const Bound &bound : read.access.bounds) {
      isIrregular = true;
      lanes = bound.steps[along.back()] == 0 ? lanes : 1;
    }
    if (read.access.strides[along.back()] != 1 &&
        read.access.variesAlong(along.back()) && isIrregular)
      lanes = 1;
  }
  // The loads of a convolution's image are no fixed distance apart, so each
  // keeps an address and coordinates of its own.
  constexpr int64_t kIrregularLoadRegisters = 4;
  return layout.pieces * layout.piece / lanes *
         std::ssize(factor.formula.reads) *
         (llvm::divideCeilSigned(lanes * factor.elementBytes, 4) +
          (isIrregular ? kIrregularLoadRegisters : 0));
}

static int64_t chooseStepsAhead(const BlockTile &tile,
                                std::optional<int64_t> steps) {
  int64_t registers = tile.getThreadSums() * tile.sumBytes / 4;
  if (registers > kFewSums)
    return 1;
  int64_t most =
      std::min(kMostStepsAhead,
               kRegistersAhead / std::max<int64_t>(tile.stepRegisters, 1));
  if (!tile.usesMma)
    most = std::min(most, kUnrolledMultiplyAdds * tile.slices /
                              (tile.step * tile.getThreadSums()));
  // With no loop or exchange to hold them, LLVM sinks the multiply-adds into
  // the guards of the tail, and the operands of every step then spill.
  if (steps && !tile.usesMma && tile.slices == 1)
    most = std::min(most, *steps - 1);
  if (steps && *steps <= most)
    return std::max<int64_t>(*steps, 1);
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(most, 1)));
}

/// Plans the exchange of sums, in as few passes as shared memory allows.
static LogicalResult planExchange(BlockTile &tile, const Target &target) {
  // Slices within a subgroup add their sums by shuffles first.
  tile.copies =
      tile.threads / std::max(tile.getSliceThreads(), target.subgroupSize);
  // The threads that store together have up to eight columns of a row.
  tile.passPitch = tile.columns + (tile.columns > 8 ? 8 : 0);
  auto getBytes = [&] {
    return tile.copies * tile.passRows * tile.passPitch * tile.sumBytes;
  };
  tile.passRows = tile.rows;
  while (tile.usesMma && getBytes() > target.sharedBytes &&
         tile.passRows > kMmaLanes * tile.getRowThreads())
    tile.passRows /= 2;
  tile.sharedBytes = std::max(tile.sharedBytes, getBytes());
  return success(tile.sharedBytes <= target.sharedBytes);
}

LogicalResult BlockTile::plan(const Nest &nest, const Contraction &contraction,
                              const Target &target) {
  constexpr int64_t kLargestSize = 1024;
  for (int64_t size : {rows, columns, step, threadRows, threadColumns, threads})
    if (!llvm::isPowerOf2_64(size) || size > kLargestSize)
      return failure();
  if (threadRows > rows || threadColumns > columns ||
      threads < std::max(getSliceThreads(), target.subgroupSize))
    return failure();
  slices = threads / getSliceThreads();
  if (usesMma) {
    if (!target.hasMma || !contraction.multipliesHalves() ||
        getRowThreads() < kMmaRowThreads ||
        getColumnThreads() < kMmaColumnThreads ||
        threadRows * kMmaRowThreads < kMmaSide ||
        threadColumns * kMmaColumnThreads < kMmaSide)
      return failure();
  }
  if (step < slices * (usesMma ? kMmaSide : 1))
    return failure();

  sumBytes = getElementBytes(contraction.sumType);
  stagedBytes = usesMma ? 2 : sumBytes;
  left = layOutFactor(*this, contraction.left, rows);
  right = layOutFactor(*this, contraction.right, columns);
  // Slices that share a subgroup take single terms, which lie in different
  // banks.
  sliceTerms = 1;
  if (getSliceThreads() >= kSharedBanks &&
      (left.linesAlongDepth || right.linesAlongDepth))
    sliceTerms = std::min(kGpuAccessBytes / stagedBytes, step / slices);
  stepRegisters =
      countStepRegisters(nest, contraction.left, contraction.depth, left) +
      countStepRegisters(nest, contraction.right, contraction.depth, right);

  std::optional<int64_t> depth =
      product(nest.getExtents(contraction.depth)).getStatic();
  std::optional<int64_t> steps;
  if (depth)
    steps = llvm::divideCeilSigned(*depth, step);
  buffers = steps == 1 ? 1 : 2;
  stepsAhead = chooseStepsAhead(*this, steps);
  // A large tile cannot afford a second set of sums that may not be needed.
  blocksSums =
      contraction.sumType.isF32() &&
      (depth ? *depth > kTermsInTileSum * slices : getThreadSums() <= kFewSums);
  sharedBytes = buffers * (left.getSize() + right.getSize()) * stagedBytes;
  if (usesMma || slices > 1)
    return planExchange(*this, target);
  return success(sharedBytes <= target.sharedBytes);
}
