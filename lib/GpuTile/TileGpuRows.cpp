//===- TileGpuRows.cpp - Softmax, norms and reductions of rows ------------===//
//
// A row that its team's registers hold is read once. A longer one is read once
// to summarize it and again to make the results, by one kernel or, if the row
// is split, by two.
//
//===----------------------------------------------------------------------===//

#include "GpuLowerings.h"
#include "RowStatistic.h"
#include "RowWalk.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

/// The teams for short rows of a dynamic length. The first moves a whole cache
/// line with each access, and a row fills over a quarter of any other.
static constexpr int64_t kShortRowTeams[] = {8, 32, 128};

/// A thread loads at most this many summaries of chunks at once.
static constexpr int64_t kSummariesInFlight = 4;

namespace {
/// Builds a softmax, a norm or a summarize.
class StatisticTiler {
public:
  StatisticTiler(BlockBuilder &b, const Nest &nest, const RowWalk &walk)
      : b(b), nest(nest), walk(walk), statistic(RowStatistic::of(b, nest)),
        alone(b), row(nest.getLoops(Role::Row).front()) {}

  void build();

private:
  /// One list of scalars for each of the thread's rows.
  using PerRow = SmallVector<Scalars, 1>;
  /// The elements of some runs, for each of the thread's rows.
  using Samples = SmallVector<SmallVector<RowSample>, 1>;

  Samples loadSamples(ArrayRef<Run> runs);
  PerRow summarize(const Samples &samples, const Team &team);
  PerRow merge(ArrayRef<PerRow> parts, const Team &team);

  /// Summaries as the state of a loop, and back.
  PerRow getEmpty() { return PerRow(walk.getWidth(), statistic->getEmpty()); }
  static Scalars flatten(const PerRow &summaries);
  PerRow unflatten(ValueRange state) const;

  PerRow summarizeWalk();
  PerRow loadSummary(const Index &chunk);
  PerRow mergeGivenSummaries();
  void storeSummary(const PerRow &summaries);
  void storeResults(ArrayRef<Run> runs, const Samples &samples,
                    const PerRow &conclusions);

  BlockBuilder &b;
  const Nest &nest;
  const RowWalk &walk;
  std::unique_ptr<RowStatistic> statistic;
  Team alone;
  int64_t row;
};
} // namespace

/// Calls `visit` on the head's operands for each lane of `runs`, once all their
/// loads have started.
static void forEachHeadLane(
    BlockBuilder &b, const Nest &nest, ArrayRef<Run> runs,
    function_ref<void(int64_t lane, ValueRange, Value guard)> visit) {
  SmallVector<BlockBuilder::Operands, 0> loaded;
  for (const Run &run : runs)
    loaded.push_back(b.loadOperands(nest.head, run));
  for (auto [run, operands] : llvm::zip_equal(runs, loaded))
    for (int64_t lane : llvm::seq(run.lanes))
      visit(lane, operands[lane], b.isPresent(run, lane));
}

StatisticTiler::Samples StatisticTiler::loadSamples(ArrayRef<Run> runs) {
  Samples samples(walk.getWidth());
  Value padding = statistic->getPadding();
  forEachHeadLane(
      b, nest, runs, [&](int64_t lane, ValueRange operands, Value guard) {
        Value x = b.convertFloat(
            b.evaluate(nest.head, operands, nest.headResult, guard).front(),
            statistic->getType());
        samples[walk.getRow(lane)].push_back(
            {b.select(guard, x, padding), guard});
      });
  return samples;
}

StatisticTiler::PerRow StatisticTiler::summarize(const Samples &samples,
                                                 const Team &team) {
  PerRow summaries;
  for (ArrayRef<RowSample> ofRow : samples)
    summaries.push_back(statistic->summarize(ofRow, team));
  return summaries;
}

StatisticTiler::PerRow StatisticTiler::merge(ArrayRef<PerRow> parts,
                                             const Team &team) {
  PerRow summaries;
  for (int64_t index : llvm::seq(walk.getWidth())) {
    SmallVector<Scalars> ofRow;
    for (const PerRow &part : parts)
      ofRow.push_back(part[index]);
    summaries.push_back(statistic->merge(ofRow, team));
  }
  return summaries;
}

Scalars StatisticTiler::flatten(const PerRow &summaries) {
  Scalars state;
  for (const Scalars &summary : summaries)
    state.append(summary);
  return state;
}

StatisticTiler::PerRow StatisticTiler::unflatten(ValueRange state) const {
  PerRow summaries;
  size_t size = state.size() / walk.getWidth();
  for (; !state.empty(); state = state.drop_front(size))
    summaries.emplace_back(state.take_front(size));
  return summaries;
}

StatisticTiler::PerRow StatisticTiler::summarizeWalk() {
  Scalars state = walk.fold(
      flatten(getEmpty()),
      [&](ArrayRef<Run> runs, ValueRange before) {
        PerRow step = summarize(loadSamples(runs), alone);
        return flatten(merge({unflatten(before), step}, alone));
      },
      [&](ValueRange lhs, ValueRange rhs) {
        return flatten(merge({unflatten(lhs), unflatten(rhs)}, alone));
      });
  return merge(unflatten(state), walk.getTeam());
}

StatisticTiler::PerRow StatisticTiler::loadSummary(const Index &chunk) {
  Run run = walk.getRows();
  run.at[row] = chunk;
  Value exists = b.isLess(chunk, RowWalk::countChunks(b, nest));
  run.guard = b.both(run.guard, exists);
  PerRow summaries = getEmpty();
  for (auto [index, access] : llvm::enumerate(nest.operands))
    for (auto [summary, number] :
         llvm::zip_equal(summaries, b.load(access, run)))
      summary[index] = b.select(exists, number, summary[index]);
  return summaries;
}

StatisticTiler::PerRow StatisticTiler::mergeGivenSummaries() {
  const Team &team = walk.getTeam();
  Index chunks = RowWalk::countChunks(b, nest);
  Index member = team.getMember();
  if (chunks.getHigh() <= kSummariesInFlight * team.getSize()) {
    SmallVector<PerRow, 0> parts{loadSummary(member)};
    for (int64_t first = team.getSize(); first < chunks.getHigh();
         first += team.getSize())
      parts.push_back(loadSummary(member + first));
    return merge(parts, team);
  }
  Scalars state =
      b.addLoop(0, chunks, team.getSize(), flatten(getEmpty()),
                [&](const Index &first, ValueRange before) {
                  PerRow part = loadSummary(first + member);
                  return flatten(merge({unflatten(before), part}, alone));
                });
  return merge(unflatten(state), team);
}

void StatisticTiler::storeSummary(const PerRow &summaries) {
  Run run = walk.getRowsOfLeader();
  run.at[row] = walk.getChunk();
  for (auto [index, write] : llvm::enumerate(nest.writes)) {
    Scalars numbers;
    for (const Scalars &summary : summaries)
      numbers.push_back(summary[index]);
    b.store(write.access, run, numbers);
  }
}

void StatisticTiler::storeResults(ArrayRef<Run> runs, const Samples &samples,
                                  const PerRow &conclusions) {
  Scalars results;
  for (size_t position : llvm::seq(samples.front().size()))
    for (auto [ofRow, conclusion] : llvm::zip_equal(samples, conclusions))
      results.push_back(statistic->apply(ofRow[position].x, conclusion));
  b.addTail(nest, runs, results);
}

void StatisticTiler::build() {
  SmallVector<Run, 0> runs;
  Samples held;
  if (walk.isOneStep()) {
    runs = walk.getRuns(0);
    held = loadSamples(runs);
  }

  PerRow summaries;
  if (!nest.operands.empty())
    summaries = mergeGivenSummaries();
  else if (walk.isOneStep())
    summaries = summarize(held, walk.getTeam());
  else
    summaries = summarizeWalk();
  if (isa<SummarizeOp>(nest.anchor))
    return storeSummary(summaries);

  PerRow conclusions;
  for (const Scalars &summary : summaries)
    conclusions.push_back(statistic->conclude(summary));
  if (walk.isOneStep())
    return storeResults(runs, held, conclusions);
  walk.forEachStepBackwards([&](ArrayRef<Run> step) {
    storeResults(step, loadSamples(step), conclusions);
  });
}

static void buildRowReduction(BlockBuilder &b, const Nest &nest,
                              const Combiner &combiner, const RowWalk &walk) {
  auto combine = [&](Value lhs, Value rhs) {
    return combiner.build(b, b.getLoc(), lhs, rhs);
  };
  auto advance = [&](ArrayRef<Run> runs, ValueRange before) {
    Scalars totals = before;
    forEachHeadLane(
        b, nest, runs, [&](int64_t lane, ValueRange operands, Value guard) {
          Value &total = totals[walk.getRow(lane)];
          total = b.select(guard, b.evaluateHead(nest, operands, total, guard),
                           total);
        });
    return totals;
  };
  auto merge = [&](ValueRange lhs, ValueRange rhs) {
    Scalars totals;
    for (auto [left, right] : llvm::zip_equal(lhs, rhs))
      totals.push_back(combine(left, right));
    return totals;
  };

  Value identity = arith::ConstantOp::create(b, combiner.getIdentity());
  Scalars totals =
      walk.fold(Scalars(walk.getWidth(), identity), advance, merge);
  totals = merge(walk.getTeam().reduce(totals, combine),
                 Scalars(walk.getWidth(), nest.init));
  b.addTail(nest, walk.getRowsOfLeader(), totals);
}

/// Builds `blocks` blocks, each of which walks its rows as `layout` says.
static void buildRowBlocks(BlockBuilder &b, const Nest &nest, RowLayout layout,
                           const Index &blocks, bool isShort) {
  b.forEachBlock(blocks, [&](ArrayRef<Index> at) {
    // What the first kernel of a split row read last may still be in cache.
    Index block = nest.operands.empty()
                      ? at[0]
                      : (blocks - 1 - at[0]).within(0, blocks.getHigh() - 1);
    RowWalk walk(b, nest, layout, block, isShort);
    if (std::optional<Combiner> combiner = nest.getCombiner())
      buildRowReduction(b, nest, *combiner, walk);
    else
      StatisticTiler(b, nest, walk).build();
  });
}

static bool suitsRows(ScheduleAttr schedule, const Nest &nest,
                      const Target &target) {
  int64_t loop = schedule.getVectorLoop();
  int64_t threads = schedule.getThreads();
  return loop >= 0 && loop < nest.getNumLoops() &&
         llvm::isPowerOf2_64(threads) && threads >= target.subgroupSize &&
         threads % schedule.getTaskRows() == 0 &&
         (isa_and_present<SoftmaxOp, NormOp, SummarizeOp>(nest.anchor) ||
          nest.getCombiner());
}

LogicalResult ingot::tileGpuRows(BlockBuilder &b, const Nest &nest,
                                 ScheduleAttr schedule) {
  if (!suitsRows(schedule, nest, b.getTarget()))
    return failure();
  RowLayout layout{schedule.getVectorLoop(), schedule.getLanes(),
                   schedule.getVectors(),
                   schedule.getThreads() / schedule.getTaskRows()};
  Index runs = RowWalk::countRuns(b, nest, layout);

  // If only the run time knows the length, smaller teams take the short rows.
  // Each size of team has its own blocks, and all but one have none.
  Index pending = 1;
  if (!runs.getStatic() && !nest.chunks &&
      nest.loops[layout.loop].role != Role::Parallel)
    for (int64_t team : kShortRowTeams) {
      if (team >= layout.team)
        break;
      RowLayout smaller = layout;
      smaller.team = team;
      Index tooLong = minimum(maximum(runs - team * layout.runs, 0), 1);
      Index chosen = (pending - tooLong).within(0, 1);
      buildRowBlocks(b, nest, smaller,
                     RowWalk::countBlocks(b, nest, smaller) * chosen,
                     /*isShort=*/true);
      pending = tooLong;
    }
  buildRowBlocks(b, nest, layout,
                 RowWalk::countBlocks(b, nest, layout) * pending,
                 /*isShort=*/false);
  return success();
}
