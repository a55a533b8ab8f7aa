//===- TileGpuContraction.cpp - Matmuls and convolutions on a GPU ---------===//
//
// A block has a tile of the results, and walks the depth in steps. A step goes
// from global memory into registers, from there into one of two buffers in
// shared memory, and from there into every thread's sums. The loads of later
// steps are in flight meanwhile, and each step takes one barrier.
//
//===----------------------------------------------------------------------===//

#include "FactorStage.h"
#include "GpuLowerings.h"
#include "ThreadProduct.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// The tail loads the operands of this many results before it waits for one.
static constexpr int64_t kTailResultsInFlight = 16;

namespace {
/// Builds the code of one block.
class ContractionBlock {
public:
  /// `block` has the indices of the batch's loops, and then of the tile's row
  /// and column.
  ContractionBlock(BlockBuilder &b, const Nest &nest, const Contraction &c,
                   const BlockTile &tile, Value shared, ArrayRef<Index> block);

  void build();

private:
  Scalars loadStep(const Index &step);
  Scalars addStep(const Index &step, ValueRange loaded, Scalars &sums);
  Scalars addTurn(const Index &turn, ValueRange carried);
  Scalars addSums(ValueRange lhs, ValueRange rhs);

  Run locateResults(const Index &row, const Index &column, int64_t lanes);
  Run locateExchanged(int64_t pass, const Index &index, Index &position);
  Scalars completeSums(ValueRange sums);
  void finishOwnSums(ValueRange sums);
  void postSums(ValueRange sums, int64_t pass);
  void finishPostedSums(int64_t pass);

  BlockBuilder &b;
  const Nest &nest;
  const Contraction &c;
  const BlockTile &tile;
  Value shared;
  MatrixAxis rows, columns, depth;
  Indices origin;
  Index firstRow, firstColumn, steps;
  FactorStage left, right;
  ThreadProduct product;
  Scalars zeros;
  /// How many results a thread finishes together after an exchange.
  int64_t exchangedLanes;
  /// If that is all it finishes, their operands, which are loaded at the start.
  std::optional<BlockBuilder::Operands> earlyOperands;
};
} // namespace

static Indices placeBatch(const Nest &nest, const Contraction &c,
                          ArrayRef<Index> block) {
  Indices origin(nest.getNumLoops());
  for (auto [loop, index] : llvm::zip_first(c.batch, block))
    origin[loop] = index;
  return origin;
}

ContractionBlock::ContractionBlock(BlockBuilder &b, const Nest &nest,
                                   const Contraction &c, const BlockTile &tile,
                                   Value shared, ArrayRef<Index> block)
    : b(b), nest(nest), c(c), tile(tile), shared(shared),
      rows(b, nest, c.left.outer), columns(b, nest, c.right.outer),
      depth(b, nest, c.depth), origin(placeBatch(nest, c, block)),
      firstRow(block[c.batch.size()] * tile.rows),
      firstColumn(block.back() * tile.columns),
      steps(ceilDivide(depth.getSize(), tile.step)),
      left(b, c.left, tile.left, rows, depth, origin, firstRow),
      right(b, c.right, tile.right, columns, depth, origin, firstColumn),
      product(b, tile, c.left.scalar.getType()),
      zeros(tile.getThreadSums(), b.getConstant(c.sumType, 0)) {
  constexpr int64_t kMostLanes = 8;
  int64_t bytes =
      getElementBytes(getElementTypeOrSelf(nest.writes.front().access.source));
  exchangedLanes = columns.getRunLanes(
      std::min({kGpuAccessBytes / bytes, kMostLanes, tile.columns}));
}

//===----------------------------------------------------------------------===//
// The sums
//===----------------------------------------------------------------------===//

Scalars ContractionBlock::addSums(ValueRange lhs, ValueRange rhs) {
  Scalars sums;
  for (auto [first, second] : llvm::zip_equal(lhs, rhs))
    sums.push_back(nest.getCombiner()->build(b, b.getLoc(), first, second));
  return sums;
}

Scalars ContractionBlock::loadStep(const Index &step) {
  Scalars loaded = left.load(step * tile.step);
  loaded.append(right.load(step * tile.step));
  return loaded;
}

/// Adds `step` to `sums`, and returns the loads that take its registers.
Scalars ContractionBlock::addStep(const Index &step, ValueRange loaded,
                                  Scalars &sums) {
  size_t count = left.getPlaceholders().size();
  Index leftStart = step % tile.buffers * tile.left.getSize();
  Index rightStart = step % tile.buffers * tile.right.getSize() +
                     tile.buffers * tile.left.getSize();
  Index term = step * tile.step;
  left.store(term, loaded.take_front(count), shared, leftStart, tile.usesMma);
  right.store(term, loaded.drop_front(count), shared, rightStart, tile.usesMma);

  Index later = step + tile.stepsAhead;
  Scalars next = b.choose(
      b.isLess(later, steps),
      [&] { return loadStep(later.within(0, steps.getHigh() - 1)); },
      [&] { return Scalars(loaded); });
  // Past this barrier no thread still reads the other buffer.
  b.addBarrier();
  product.multiply(shared, leftStart, rightStart, sums);
  return next;
}

/// Adds the steps that are in flight together. `carried` has the sums, the
/// loads of each step, and the totals of the earlier blocks of a long sum.
Scalars ContractionBlock::addTurn(const Index &turn, ValueRange carried) {
  size_t count = zeros.size();
  Scalars sums = carried.take_front(count);
  Scalars totals = carried.take_back(tile.blocksSums ? count : 0);
  ValueRange loads = carried.drop_front(count).drop_back(totals.size());
  size_t perStep = loads.size() / tile.stepsAhead;

  Scalars reloaded;
  for (int64_t ahead : llvm::seq(tile.stepsAhead)) {
    Index step = turn * tile.stepsAhead + ahead;
    ValueRange loaded = loads.slice(ahead * perStep, perStep);
    Scalars results = b.choose(
        ahead == 0 ? Value() : b.isLess(step, steps),
        [&] {
          Scalars added = sums;
          Scalars next =
              addStep(step.within(0, steps.getHigh() - 1), loaded, added);
          return llvm::to_vector(llvm::concat<Value>(added, next));
        },
        [&] {
          Scalars kept = sums;
          llvm::append_range(kept, loaded);
          return kept;
        });
    sums.assign(results.begin(), results.begin() + count);
    reloaded.append(results.begin() + count, results.end());
  }

  if (tile.blocksSums) {
    int64_t turns = std::max<int64_t>(
        kTermsInTileSum * tile.slices / (tile.step * tile.stepsAhead), 1);
    Scalars results = b.choose(
        b.isEqual(turn % turns, turns - 1),
        [&] {
          Scalars added = addSums(totals, sums);
          return llvm::to_vector(llvm::concat<Value>(zeros, added));
        },
        [&] { return llvm::to_vector(llvm::concat<Value>(sums, totals)); });
    sums.assign(results.begin(), results.begin() + count);
    totals.assign(results.begin() + count, results.end());
  }
  return llvm::to_vector(llvm::concat<Value>(sums, reloaded, totals));
}

//===----------------------------------------------------------------------===//
// The tail
//===----------------------------------------------------------------------===//

Run ContractionBlock::locateResults(const Index &row, const Index &column,
                                    int64_t lanes) {
  Run run{origin, columns.getInnermostLoop(), lanes, {}, std::nullopt};
  rows.place(run, firstRow + row);
  columns.place(run, firstColumn + column);
  return run;
}

/// Returns the anchor's elements. Its tail rounds those that are floats.
Scalars ContractionBlock::completeSums(ValueRange sums) {
  auto convert = [&](Value value, Type type) {
    return convertScalarToDtype(b, b.getLoc(), value, type,
                                /*isUnsignedCast=*/false);
  };
  Scalars elements = sums;
  if (!matchPattern(nest.init, m_AnyZeroFloat()) &&
      !matchPattern(nest.init, m_Zero()))
    elements =
        addSums(Scalars(sums.size(), convert(nest.init, c.sumType)), sums);
  for (Value &element : elements)
    element = convert(element, nest.init.getType());
  return elements;
}

void ContractionBlock::finishOwnSums(ValueRange sums) {
  int64_t lanes = columns.getRunLanes(product.getColumnLanes());
  int64_t count = std::min(kTailResultsInFlight, tile.getThreadSums());
  for (int64_t first = 0; first < tile.getThreadSums(); first += count) {
    SmallVector<Run, 0> runs;
    for (int64_t index = first; index < first + count; index += lanes)
      runs.push_back(
          locateResults(product.getRow(index / tile.threadColumns),
                        product.getColumn(index % tile.threadColumns), lanes));
    b.addTail(nest, runs, completeSums(sums.slice(first, count)));
  }
}

/// Stores the sums of the rows of `pass` in shared memory.
void ContractionBlock::postSums(ValueRange sums, int64_t pass) {
  int64_t copyThreads = tile.threads / tile.copies;
  int64_t height = tile.threadRows * tile.passRows / tile.rows;
  int64_t lanes = product.getColumnLanes();
  Index thread = b.getThread();
  Index top = thread / copyThreads * tile.passRows - pass * tile.passRows;
  b.addIf(b.isLess(thread % copyThreads, tile.getSliceThreads()), [&] {
    for (int64_t row : llvm::seq(pass * height, (pass + 1) * height))
      for (int64_t column = 0; column < tile.threadColumns; column += lanes)
        b.storeAt(shared,
                  (top + product.getRow(row)) * tile.passPitch +
                      product.getColumn(column),
                  sums.slice((row * tile.threadColumns) + column, lanes));
  });
}

/// Returns the run `index` of `pass`, and sets its position in shared memory.
Run ContractionBlock::locateExchanged(int64_t pass, const Index &index,
                                      Index &position) {
  Indices at =
      delinearize(index, {tile.passRows, tile.columns / exchangedLanes});
  Index row = minimum(at[0], tile.passRows - 1);
  Index column = at[1] * exchangedLanes;
  position = row * tile.passPitch + column;
  Run run = locateResults(row + pass * tile.passRows, column, exchangedLanes);
  run.guard = b.both(run.guard, b.isLess(at[0], tile.passRows));
  return run;
}

void ContractionBlock::finishPostedSums(int64_t pass) {
  int64_t count = tile.passRows * tile.columns / exchangedLanes;
  int64_t perTurn =
      std::min(count, tile.threads * kTailResultsInFlight / exchangedLanes);
  b.addLoop(0, count, perTurn, [&](const Index &first) {
    SmallVector<Run, 0> runs;
    Scalars sums;
    for (int64_t next = 0; next < perTurn; next += tile.threads) {
      Index position;
      runs.push_back(
          locateExchanged(pass, first + b.getThread() + next, position));
      auto addCopies = [&] {
        Scalars total = b.loadAt(shared, position, exchangedLanes);
        for (int64_t copy : llvm::seq<int64_t>(1, tile.copies)) {
          Index at = position + copy * tile.passRows * tile.passPitch;
          total = addSums(total, b.loadAt(shared, at, exchangedLanes));
        }
        return total;
      };
      sums.append(b.choose(runs.back().guard, addCopies, [&] {
        return Scalars(exchangedLanes, zeros.front());
      }));
    }
    if (earlyOperands)
      b.finishRun(nest, runs.front(), *earlyOperands, completeSums(sums));
    else
      b.addTail(nest, runs, completeSums(sums));
  });
}

void ContractionBlock::build() {
  Scalars carried = zeros;
  for (int64_t step : llvm::seq(tile.stepsAhead))
    carried.append(b.choose(
        b.isLess(step, steps), [&] { return loadStep(step); },
        [&] {
          Scalars unused = left.getPlaceholders();
          unused.append(right.getPlaceholders());
          return unused;
        }));
  if (tile.blocksSums)
    carried.append(zeros);
  // A small tile would otherwise spend a good part of its time on this wait.
  if (tile.passRows == tile.rows &&
      tile.rows * tile.columns <= tile.threads * exchangedLanes) {
    Index position;
    earlyOperands =
        b.loadOperands(nest.tail, locateExchanged(0, b.getThread(), position));
  }

  carried = b.addLoop(0, ceilDivide(steps, tile.stepsAhead), 1, carried,
                      [&](const Index &turn, ValueRange values) {
                        return addTurn(turn, values);
                      });
  Scalars sums(ArrayRef(carried).take_front(zeros.size()));
  if (tile.blocksSums)
    sums = addSums(ArrayRef(carried).take_back(zeros.size()), sums);
  if (tile.copies == 0)
    return finishOwnSums(sums);

  for (int64_t mask = tile.getSliceThreads(); mask < b.getTarget().subgroupSize;
       mask *= 2)
    sums = addSums(sums, llvm::map_to_vector(sums, [&](Value sum) {
                     return b.shuffleXor(sum, mask);
                   }));
  for (int64_t pass : llvm::seq(tile.rows / tile.passRows)) {
    b.addBarrier();
    postSums(sums, pass);
    b.addBarrier();
    finishPostedSums(pass);
  }
}

LogicalResult ingot::tileGpuContraction(BlockBuilder &b, const Nest &nest,
                                        ScheduleAttr schedule) {
  int64_t loop = schedule.getVectorLoop();
  if (loop < 0 || loop >= nest.getNumLoops())
    return failure();
  std::optional<Contraction> c = Contraction::of(nest, loop);
  if (!c)
    return failure();
  BlockTile tile{schedule.getTaskRows(),
                 schedule.getTaskColumns(),
                 schedule.getUnroll(),
                 schedule.getRows(),
                 schedule.getVectors() * schedule.getLanes(),
                 schedule.getThreads(),
                 c->multipliesHalves() && schedule.getLanes() == kMmaLanes};
  if (failed(tile.plan(nest, *c, b.getTarget())))
    return failure();

  Value shared = b.addShared(
      c->sumType, llvm::divideCeilSigned(tile.sharedBytes, tile.sumBytes));
  Indices counts = b.getSizes(nest, c->batch);
  counts.push_back(
      ceilDivide(product(b.getSizes(nest, c->left.outer)), tile.rows));
  counts.push_back(
      ceilDivide(product(b.getSizes(nest, c->right.outer)), tile.columns));
  b.forEachBlock(counts, [&](ArrayRef<Index> block) {
    ContractionBlock(b, nest, *c, tile, shared, block).build();
  });
  return success();
}
