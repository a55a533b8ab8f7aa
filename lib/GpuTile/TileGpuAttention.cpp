//===- TileGpuAttention.cpp - Online attention ----------------------------===//
//
// A block keeps a tile of queries in shared memory, and streams the keys and
// the values past them. Each step raises a query's running maximum and scales
// down what has been added up so far, so only one step's scores ever exist. The
// values load during the first product, and the next keys during the second.
//
//===----------------------------------------------------------------------===//

#include "AttentionProducts.h"
#include "GpuLowerings.h"
#include "RowStatistic.h"
#include "StagedTile.h"
#include "ingot/Tile/ShiftedExp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Builds one block.
class OnlineAttention {
public:
  /// `origin` is the block's first iteration.
  OnlineAttention(BlockBuilder &b, const Nest &nest,
                  const AttentionTiles &tiles, Indices origin);

  void build();

private:
  /// What a thread carries from step to step. A sum of weights covers only the
  /// thread's own keys.
  struct State {
    Scalars maxima, sums, totals, nextKeys;
  };
  static Scalars pack(const State &state);
  State unpack(ValueRange carried) const;

  /// Returns `lanes` iterations of `loop` from `first` on, for the thread's
  /// query `row`.
  Run getRun(int64_t row, int64_t loop, const Index &first, int64_t lanes);
  Indices getOrigin(const Index &firstKey, const Index &firstDepth = 0) const;

  Scalars buildProducts(const Index &firstKey, ValueRange keys,
                        Scalars &values);
  Scalars buildScores(const Index &firstKey, ValueRange keys, Scalars &values);
  State takeStep(const Index &firstKey, State state);
  void storeResults(const State &state);

  Value getZero() { return b.getConstant(type, 0); }
  /// A row's NaN may leave its weights, but it stays in its sum.
  Value dropNaN(Value nonnegative) {
    return nanAsZero ? buildLarger(b, nonnegative, getZero()) : nonnegative;
  }

  BlockBuilder &b;
  const Nest &nest;
  const AttentionTiles &tiles;
  Indices origin;
  Type type;
  bool nanAsZero;
  int64_t query, feature, key, depth;
  /// A thread's queries, its keys in a step, and its features.
  int64_t rows, columns, width;
  Index numKeys;
  Team team;
  std::unique_ptr<AttentionProducts> products;
  StagedTile queryTile, keyTile, valueTile;
};
} // namespace

OnlineAttention::OnlineAttention(BlockBuilder &b, const Nest &nest,
                                 const AttentionTiles &tiles, Indices origin)
    : b(b), nest(nest), tiles(tiles), origin(std::move(origin)),
      type(nest.headResult.getType()),
      nanAsZero(cast<AttentionOp>(nest.anchor).getNanAsZero()),
      query(nest.getLoops(Role::Query).front()),
      feature(nest.getLoops(Role::Feature).front()),
      key(nest.getLoops(Role::Key).front()),
      depth(nest.getLoops(Role::Depth).front()), rows(tiles.rows),
      columns(tiles.getThreadKeys()), width(tiles.getThreadFeatures()),
      numKeys(b.getSizes(nest, key).front()), team(b, tiles.team),
      products(tiles.usesMma() ? getMmaAttentionProducts(b, tiles)
                               : getScalarAttentionProducts(b, tiles)),
      queryTile(b, nest, nest.operands[0], {query, tiles.queries},
                {depth, tiles.depth}, products->getQueries(),
                tiles.getDepthPitch()),
      keyTile(b, nest, nest.operands[1], {key, tiles.keys},
              {depth, tiles.depth}, products->getStream(),
              tiles.getDepthPitch()),
      valueTile(b, nest, nest.operands[2], {key, tiles.keys},
                {feature, tiles.features}, products->getStream(),
                tiles.getValuePitch()) {}

Scalars OnlineAttention::pack(const State &state) {
  return llvm::to_vector_of<Value>(llvm::concat<const Value>(
      state.maxima, state.sums, state.totals, state.nextKeys));
}

OnlineAttention::State OnlineAttention::unpack(ValueRange carried) const {
  return {carried.take_front(rows), carried.slice(rows, rows),
          carried.slice(2 * rows, rows * width),
          carried.drop_front((2 + width) * rows)};
}

Run OnlineAttention::getRun(int64_t row, int64_t loop, const Index &first,
                            int64_t lanes) {
  Indices ends = b.getSizes(nest, {query, loop});
  Run run{origin, loop, lanes, {}, {}};
  run.at[query] = origin[query] + products->getQuery(row);
  run.at[loop] = first;
  run.guard = b.isLess(run.at[query], ends[0]);
  run.guard = b.both(run.guard, b.isLess(first, ends[1]));
  if (ends[1].getMultiple() % lanes != 0)
    run.left = ends[1] - first;
  return run;
}

Indices OnlineAttention::getOrigin(const Index &firstKey,
                                   const Index &firstDepth) const {
  Indices at = origin;
  at[key] = firstKey;
  at[depth] = firstDepth;
  return at;
}

/// Returns the dot products of a step, and starts the loads of its `values`.
/// Its `keys` are already loaded if the tiles hold the whole depth.
Scalars OnlineAttention::buildProducts(const Index &firstKey, ValueRange keys,
                                       Scalars &values) {
  Scalars zeros(rows * columns, getZero());
  if (tiles.holdsWholeDepth(nest)) {
    b.addBarrier();
    keyTile.deposit(keys);
    values = valueTile.fetch(getOrigin(firstKey));
    b.addBarrier();
    return products->multiplyKeys(zeros);
  }
  Scalars sums = b.addLoop(
      0, b.getSizes(nest, depth).front(), tiles.depth, zeros,
      [&](const Index &firstDepth, ValueRange before) {
        Scalars someQueries = queryTile.fetch(getOrigin(firstKey, firstDepth));
        Scalars someKeys = keyTile.fetch(getOrigin(firstKey, firstDepth));
        b.addBarrier();
        queryTile.deposit(someQueries);
        keyTile.deposit(someKeys);
        b.addBarrier();
        return products->multiplyKeys(before);
      });
  values = valueTile.fetch(getOrigin(firstKey));
  return sums;
}

/// The same with the head applied, and -inf past the last key.
Scalars OnlineAttention::buildScores(const Index &firstKey, ValueRange keys,
                                     Scalars &values) {
  int64_t lanes = tiles.getKeyLanes();
  BlockBuilder::Operands extras;
  Scalars exists;
  for (int64_t row : llvm::seq(rows))
    for (int64_t run : llvm::seq(columns / lanes)) {
      Index first = firstKey + products->getKey(run);
      extras.append(b.loadOperands(nest.head, getRun(row, key, first, lanes)));
      for (int64_t lane : llvm::seq(lanes))
        exists.push_back(b.isLess(first + lane, numKeys));
    }
  Scalars scores = buildProducts(firstKey, keys, values);
  Value hidden = b.getConstant(type, -std::numeric_limits<double>::infinity());
  for (auto [score, operands, guard] : llvm::zip_equal(scores, extras, exists))
    score = b.select(guard, b.evaluateHead(nest, operands, score), hidden);
  return scores;
}

OnlineAttention::State OnlineAttention::takeStep(const Index &firstKey,
                                                 State state) {
  Scalars values;
  Scalars scores = buildScores(firstKey, state.nextKeys, values);
  auto larger = [&](Value lhs, Value rhs) { return buildLarger(b, lhs, rhs); };
  Scalars maxima = state.maxima;
  for (auto [index, score] : llvm::enumerate(scores))
    maxima[index / columns] = larger(score, maxima[index / columns]);
  maxima = team.reduce(maxima, larger);

  Scalars weights;
  Scalars factors;
  for (int64_t row : llvm::seq(rows)) {
    Value sum = b.getConstant(type, -0.0);
    for (Value score : ArrayRef(scores).slice(row * columns, columns)) {
      Value exp = buildShiftedExp(b, score, maxima[row]);
      sum = b.createOrFold<arith::AddFOp>(exp, sum);
      weights.push_back(dropNaN(exp));
    }
    Value factor = buildShiftedExp(b, state.maxima[row], maxima[row]);
    state.sums[row] = math::FmaOp::create(b, state.sums[row], factor, sum);
    factors.push_back(dropNaN(factor));
  }
  state.maxima = maxima;

  b.addBarrier();
  products->postWeights(weights);
  valueTile.deposit(values);
  if (tiles.holdsWholeDepth(nest))
    state.nextKeys = b.choose(
        b.isLess(firstKey + tiles.keys, numKeys),
        [&] {
          Index next = firstKey + tiles.keys;
          return keyTile.fetch(getOrigin(next.within(0, firstKey.getHigh())));
        },
        [&] { return state.nextKeys; });
  b.addBarrier();
  // Each step's sums start from zero, which blocks the sum over many keys.
  for (auto [index, sum] : llvm::enumerate(products->weighValues()))
    state.totals[index] = math::FmaOp::create(b, state.totals[index],
                                              factors[index / width], sum);
  return state;
}

void OnlineAttention::storeResults(const State &state) {
  // Without keys the results are 0. Keys that are all hidden give NaN.
  Value hasKeys = b.isLess(0, numKeys);
  Scalars sums = team.sum(state.sums);
  for (int64_t row : llvm::seq(rows)) {
    Value isDefined = nanAsZero
                          ? arith::CmpFOp::create(b, arith::CmpFPredicate::OGT,
                                                  sums[row], getZero())
                          : hasKeys;
    Value scale = arith::DivFOp::create(b, b.getConstant(type, 1), sums[row]);
    scale = b.select(isDefined, scale, getZero());
    Scalars results;
    for (Value total : ArrayRef(state.totals).slice(row * width, width))
      results.push_back(arith::MulFOp::create(b, total, scale));
    SmallVector<Run, 0> runs;
    for (int64_t run : llvm::seq(width / tiles.featureLanes))
      runs.push_back(getRun(row, feature,
                            origin[feature] + products->getFeature(run),
                            tiles.featureLanes));
    b.addTail(nest, runs, results);
  }
}

void OnlineAttention::build() {
  State start{Scalars(rows, buildLowestMaximum(b, type)),
              Scalars(rows, getZero()),
              Scalars(rows * width, getZero()),
              {}};
  if (tiles.holdsWholeDepth(nest)) {
    Scalars queries = queryTile.fetch(origin);
    start.nextKeys = keyTile.fetch(origin);
    queryTile.deposit(queries);
  }
  Scalars end = b.addLoop(0, numKeys, tiles.keys, pack(start),
                          [&](const Index &firstKey, ValueRange carried) {
                            return pack(takeStep(firstKey, unpack(carried)));
                          });
  storeResults(unpack(end));
}

LogicalResult ingot::tileGpuAttention(BlockBuilder &b, const Nest &nest,
                                      ScheduleAttr schedule) {
  std::optional<AttentionTiles> tiles =
      AttentionTiles::of(nest, schedule, b.getTarget());
  if (!tiles)
    return failure();
  SmallVector<int64_t> loops = nest.getLoops(Role::Parallel);
  Indices sizes(loops.size(), 1);
  loops.append({schedule.getRowLoop(), schedule.getVectorLoop()});
  sizes.append({tiles->queries, tiles->features});
  Indices counts = b.getSizes(nest, loops);
  for (auto [count, size] : llvm::zip_equal(counts, sizes))
    count = ceilDivide(count, size);

  b.forEachBlock(counts, [&](ArrayRef<Index> block) {
    Indices origin(nest.getNumLoops());
    for (auto [loop, index, size] : llvm::zip_equal(loops, block, sizes))
      origin[loop] = index * size;
    OnlineAttention(b, nest, *tiles, origin).build();
  });
  return success();
}
