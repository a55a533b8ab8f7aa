//===- RowWalk.cpp - Which elements of which rows a thread takes ----------===//

#include "RowWalk.h"

using namespace mlir;
using namespace mlir::ingot;

/// A chunk is a multiple of this many runs, so that it starts a cache line.
static constexpr int64_t kRunsAlignment = 32;

/// A thread's sums start afresh after this many steps.
static constexpr int64_t kStepsPerSum = 32;

/// Returns the loops that tell rows apart, or else those along a row. The loop
/// of the lanes comes last.
static SmallVector<int64_t> getWalkedLoops(const Nest &nest, RowLayout layout,
                                           bool parallel) {
  SmallVector<int64_t> loops =
      llvm::filter_to_vector(llvm::seq(nest.getNumLoops()), [&](int64_t loop) {
        return (nest.loops[loop].role == Role::Parallel) == parallel;
      });
  if (int64_t *lanes = llvm::find(loops, layout.loop); lanes != loops.end())
    std::rotate(lanes, lanes + 1, loops.end());
  return loops;
}

static Indices getSizesInRuns(BlockBuilder &b, const Nest &nest,
                              RowLayout layout, ArrayRef<int64_t> loops) {
  Indices sizes = b.getSizes(nest, loops);
  if (llvm::is_contained(loops, layout.loop))
    sizes.back() = ceilDivide(sizes.back(), layout.lanes);
  return sizes;
}

Index RowWalk::countChunks(BlockBuilder &b, const Nest &nest) {
  return b.getIndex(nest.chunks.value_or(1)).within(0, Index::kUnbounded);
}

Index RowWalk::countRuns(BlockBuilder &b, const Nest &nest, RowLayout layout) {
  return product(getSizesInRuns(
      b, nest, layout, getWalkedLoops(nest, layout, /*parallel=*/false)));
}

Index RowWalk::countBlocks(BlockBuilder &b, const Nest &nest,
                           RowLayout layout) {
  Index teams = product(getSizesInRuns(
      b, nest, layout, getWalkedLoops(nest, layout, /*parallel=*/true)));
  return ceilDivide(teams, b.getThreads() / layout.team) * countChunks(b, nest);
}

RowWalk::RowWalk(BlockBuilder &b, const Nest &nest, RowLayout layout,
                 Index block, bool isShort)
    : b(b), nest(nest), layout(layout),
      isAcross(nest.loops[layout.loop].role == Role::Parallel),
      team(b, layout.team, isAcross ? b.getThreads() / layout.team : 1),
      share(countRuns(b, nest, layout)) {
  if (nest.chunks) {
    Index chunks = countChunks(b, nest);
    chunk = block % chunks;
    block = block / chunks;
    share = ceilDivide(share, chunks * kRunsAlignment) * kRunsAlignment;
  }
  steps = isShort ? 1 : ceilDivide(share, layout.team * layout.runs);
  rows = place({Indices(nest.getNumLoops()), layout.loop, getWidth(), {}, {}},
               getWalkedLoops(nest, layout, /*parallel=*/true),
               block * (b.getThreads() / layout.team) + team.getNumber());
}

Run RowWalk::place(Run run, ArrayRef<int64_t> loops,
                   const Index &linear) const {
  Indices sizes = getSizesInRuns(b, nest, layout, loops);
  run.guard = b.both(run.guard, b.isLess(linear, product(sizes)));
  if (loops.empty())
    return run;
  // An empty row still has its threads, which must not divide by zero.
  for (Index &size : llvm::drop_begin(sizes))
    size = maximum(size, 1);
  for (auto [loop, index] : llvm::zip_equal(loops, delinearize(linear, sizes)))
    run.at[loop] = index;
  if (loops.back() != layout.loop)
    return run;

  run.lanes = layout.lanes;
  run.at[run.loop] = run.at[run.loop] * run.lanes;
  Index extent = b.getIndex(nest.loops[run.loop].extent);
  if (extent.getMultiple() % run.lanes != 0)
    run.left = extent - run.at[run.loop];
  return run;
}

Run RowWalk::getRowsOfLeader() const {
  Run run = rows;
  run.guard = b.both(run.guard, b.isEqual(team.getMember(), 0));
  return run;
}

SmallVector<Run, 0> RowWalk::getRuns(const Index &step) const {
  SmallVector<int64_t> loops = getWalkedLoops(nest, layout, /*parallel=*/false);
  Index first = step * (layout.team * layout.runs) + team.getMember();
  return llvm::map_to_vector<0>(llvm::seq(layout.runs), [&](int64_t index) {
    Index position = first + index * layout.team;
    Run run = rows;
    if (nest.chunks)
      run.guard = b.both(run.guard, b.isLess(position, share));
    return place(run, loops, chunk * share + position);
  });
}

void RowWalk::forEachStepBackwards(
    function_ref<void(ArrayRef<Run>)> build) const {
  b.addLoop(0, steps, 1, [&](const Index &turn) {
    build(getRuns((steps - 1 - turn).within(0, steps.getHigh() - 1)));
  });
}

Scalars
RowWalk::fold(ValueRange empty,
              function_ref<Scalars(ArrayRef<Run>, ValueRange)> advance,
              function_ref<Scalars(ValueRange, ValueRange)> merge) const {
  auto walk = [&](const Index &begin, const Index &end) {
    return b.addLoop(begin, end, 1, empty,
                     [&](const Index &step, ValueRange state) {
                       return advance(getRuns(step), state);
                     });
  };
  if (steps.getHigh() <= 2 * kStepsPerSum)
    return walk(0, steps);
  return b.addLoop(
      0, steps, kStepsPerSum, empty, [&](const Index &begin, ValueRange state) {
        return merge(state, walk(begin, minimum(begin + kStepsPerSum, steps)));
      });
}
