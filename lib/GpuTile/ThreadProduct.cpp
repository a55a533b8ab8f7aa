//===- ThreadProduct.cpp - A thread's share of a block's tile -------------===//

#include "ThreadProduct.h"

#include "Mma.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

/// Spreads `count` lines over `threads` threads, so that neighbouring threads
/// read neighbouring banks.
static ThreadProduct::Spread spreadLines(const BlockTile &tile,
                                         const SharedLayout &layout,
                                         int64_t count, const Index &thread,
                                         int64_t threads) {
  int64_t lanes = layout.linesAlongDepth
                      ? 1
                      : std::min(count, kGpuAccessBytes / tile.stagedBytes);
  return {thread * lanes, lanes, threads * lanes};
}

static Index locateLine(const ThreadProduct::Spread &spread, int64_t index) {
  return spread.first +
         ((index / spread.lanes * spread.stride) + (index % spread.lanes));
}

ThreadProduct::ThreadProduct(BlockBuilder &b, const BlockTile &tile,
                             Type element)
    : b(b), tile(tile), element(element) {
  int64_t high = tile.getRowThreads();
  int64_t wide = tile.getColumnThreads();
  if (tile.usesMma) {
    Indices at =
        delinearize(b.getThread(), {tile.slices, high / kMmaRowThreads,
                                    wide / kMmaColumnThreads, kMmaRowThreads,
                                    kMmaColumnThreads});
    slice = at[0];
    subgroupRow = at[1] * kMmaSide;
    subgroupColumn = at[2] * (tile.threadColumns * kMmaColumnThreads);
    rows.first = subgroupRow + at[3];
    columns = {subgroupColumn + at[4] * kMmaLanes, kMmaLanes,
               kMmaLanes * kMmaColumnThreads};
    return;
  }
  // A load of 16 bytes takes half of the time if pairs of threads, one or two
  // apart, read the same ones. So rows alternate, and columns go in eights.
  int64_t nearRows = std::min<int64_t>(high, 2);
  int64_t nearColumns = std::min<int64_t>(wide, 8);
  Indices at =
      delinearize(b.getThread(), {tile.slices, wide / nearColumns,
                                  high / nearRows, nearColumns, nearRows});
  slice = at[0];
  rows = spreadLines(tile, tile.left, tile.threadRows, at[2] * nearRows + at[4],
                     high);
  columns = spreadLines(tile, tile.right, tile.threadColumns,
                        at[1] * nearColumns + at[3], wide);
}

Index ThreadProduct::getRow(int64_t index) const {
  if (!tile.usesMma)
    return locateLine(rows, index);
  // Subgroups take turns with the rows, so that every pass of the exchange has
  // some of each thread's.
  return rows.first + ((index / 2 * 2 * tile.getRowThreads()) +
                       (index % 2 * kMmaRowThreads));
}

Index ThreadProduct::getColumn(int64_t index) const {
  return locateLine(columns, index);
}

/// Returns `count` lines of a factor for each of `terms` terms from `term` on.
static SmallVector<Scalars, 4>
loadTerms(BlockBuilder &b, Value shared, const Index &start,
          const SharedLayout &layout, const ThreadProduct::Spread &spread,
          int64_t count, const Index &term, int64_t terms) {
  SmallVector<Scalars, 4> loaded(terms);
  for (int64_t index = 0; index < count; index += spread.lanes) {
    Index line = locateLine(spread, index);
    if (layout.linesAlongDepth) {
      Scalars run = b.loadAt(shared, start + line * layout.pitch + term, terms);
      for (auto [lines, element] : llvm::zip_equal(loaded, run))
        lines.push_back(element);
      continue;
    }
    for (int64_t next : llvm::seq(terms))
      loaded[next].append(b.loadAt(
          shared, start + (term + next) * layout.pitch + line, spread.lanes));
  }
  return loaded;
}

static Value buildMultiplyAdd(BlockBuilder &b, Value lhs, Value rhs,
                              Value sum) {
  if (isa<FloatType>(sum.getType()))
    return math::FmaOp::create(b, lhs, rhs, sum);
  return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
}

void ThreadProduct::multiplyScalars(Value shared, const Index &left,
                                    const Index &right, Scalars &sums) {
  int64_t terms = tile.sliceTerms;
  for (int64_t first = 0; first < tile.step; first += terms * tile.slices) {
    Index term = slice * terms + first;
    auto lhs = loadTerms(b, shared, left, tile.left, rows, tile.threadRows,
                         term, terms);
    auto rhs = loadTerms(b, shared, right, tile.right, columns,
                         tile.threadColumns, term, terms);
    for (int64_t next : llvm::seq(terms))
      for (auto [index, sum] : llvm::enumerate(sums))
        sum = buildMultiplyAdd(b, lhs[next][index / tile.threadColumns],
                               rhs[next][index % tile.threadColumns], sum);
  }
}

/// Loads 16 lines by 16 terms of a factor as four squares: the early terms of
/// both halves of the lines, and then the late ones.
static Scalars loadMmaFactor(BlockBuilder &b, Value shared, const Index &start,
                             const SharedLayout &layout, const Index &line,
                             const Index &term) {
  constexpr int64_t kSide = kMmaSide / 2;
  Indices square = delinearize(b.getLane(), {2, 2, kSide});
  Index across = line + square[1] * kSide;
  Index along = term + square[0] * kSide;
  if (!layout.linesAlongDepth)
    std::swap(across, along);
  return loadSquares(b, shared,
                     start + (across + square[2]) * layout.pitch + along,
                     /*transposed=*/!layout.linesAlongDepth);
}

void ThreadProduct::multiplyByMma(Value shared, const Index &left,
                                  const Index &right, Scalars &sums) {
  int64_t width = tile.threadColumns;
  for (int64_t first = 0; first < tile.step; first += kMmaSide * tile.slices) {
    Index term = slice * kMmaSide + first;
    SmallVector<Scalars, 4> rhs;
    for (int64_t column = 0; column < width; column += 2 * kMmaLanes) {
      Scalars squares =
          loadMmaFactor(b, shared, right, tile.right,
                        subgroupColumn + column * kMmaColumnThreads, term);
      rhs.append({{squares[0], squares[2]}, {squares[1], squares[3]}});
    }
    for (int64_t row = 0; row < tile.threadRows; row += 2) {
      Scalars lhs =
          loadMmaFactor(b, shared, left, tile.left,
                        subgroupRow + row * tile.getRowThreads(), term);
      for (auto [index, pair] : llvm::enumerate(rhs)) {
        Value *upper = &sums[(row * width) + (index * kMmaLanes)];
        Value *lower = upper + width;
        Scalars added = buildMma(b, element, lhs, pair,
                                 {upper[0], upper[1], lower[0], lower[1]});
        std::copy_n(added.begin(), kMmaLanes, upper);
        std::copy_n(added.begin() + kMmaLanes, kMmaLanes, lower);
      }
    }
  }
}

void ThreadProduct::multiply(Value shared, const Index &left,
                             const Index &right, Scalars &sums) {
  if (tile.usesMma)
    multiplyByMma(shared, left, right, sums);
  else
    multiplyScalars(shared, left, right, sums);
}
