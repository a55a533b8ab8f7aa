//===- TileGpuWindow.cpp - Reductions that a thread runs alone ------------===//

#include "GpuLowerings.h"
#include "ResultGrid.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

/// An f32 sum of this many terms is usually good to about 1e-6, so a longer one
/// starts afresh that often.
static constexpr int64_t kTermsInWindowSum = 4096;

namespace {
/// Builds one thread's reductions, for `rows` runs of results.
class WindowReducer {
public:
  WindowReducer(BlockBuilder &b, const Nest &nest, ScheduleAttr schedule,
                Run first);

  void build();

private:
  /// How far each loop is from some iteration.
  using Shift = SmallVector<int64_t>;

  Scalars reduce(ArrayRef<int64_t> loops, const Indices &at, Scalars totals);
  Scalars reduceRange(ArrayRef<int64_t> loops, Indices at, const Index &begin,
                      const Index &end, Scalars totals);
  Scalars addSteps(const Indices &at, ArrayRef<Shift> steps, Scalars totals);
  Run getRun(const Indices &at, const Shift &shift) const;
  SmallVector<Shift> listSteps(ArrayRef<int64_t> loops) const;
  std::optional<int64_t> countSteps(ArrayRef<int64_t> loops) const {
    return product(nest.getExtents(loops)).getStatic();
  }

  BlockBuilder &b;
  const Nest &nest;
  int64_t rowLoop;
  int64_t rows;
  int64_t unroll;
  Run first;
};

/// Elements that are loaded, and how far from a common origin they are.
struct LoadedRun {
  Offset distance;
  SmallVector<int64_t> distancesAlongBounds;
  Scalars elements;
};
} // namespace

WindowReducer::WindowReducer(BlockBuilder &b, const Nest &nest,
                             ScheduleAttr schedule, Run first)
    : b(b), nest(nest), rowLoop(schedule.getRowLoop()),
      rows(schedule.getRows()), unroll(schedule.getUnroll()),
      first(std::move(first)) {}

Run WindowReducer::getRun(const Indices &at, const Shift &shift) const {
  Run run = first;
  for (auto [index, base, distance] : llvm::zip_equal(run.at, at, shift))
    index = base + distance;
  return run;
}

/// Returns every iteration of the static `loops`, in order.
SmallVector<WindowReducer::Shift>
WindowReducer::listSteps(ArrayRef<int64_t> loops) const {
  SmallVector<Shift> steps{Shift(nest.getNumLoops())};
  for (int64_t loop : loops) {
    for (Shift &step : std::exchange(steps, {})) {
      for (int64_t index : llvm::seq(nest.loops[loop].extent.getFactor())) {
        step[loop] = index;
        steps.push_back(step);
      }
    }
  }
  return steps;
}

/// Loads `read` for `run`, which is `shift` from the origin of `loaded`, unless
/// an overlapping window has.
static Scalars loadOnce(BlockBuilder &b, const Access &read, const Run &run,
                        ArrayRef<int64_t> shift,
                        SmallVectorImpl<LoadedRun> &loaded) {
  LoadedRun wanted;
  wanted.distancesAlongBounds.resize(read.bounds.size());
  for (auto [loop, count] : llvm::enumerate(shift)) {
    wanted.distance += read.strides[loop] * count;
    for (auto [distance, bound] :
         llvm::zip_equal(wanted.distancesAlongBounds, read.bounds))
      distance += bound.steps[loop] * count;
  }
  for (const LoadedRun &known : loaded)
    if (known.distance == wanted.distance &&
        known.distancesAlongBounds == wanted.distancesAlongBounds)
      return known.elements;
  wanted.elements = b.load(read, run);
  return loaded.emplace_back(std::move(wanted)).elements;
}

/// Builds `steps` as straight-line code, with every load first.
Scalars WindowReducer::addSteps(const Indices &at, ArrayRef<Shift> steps,
                                Scalars totals) {
  SmallVector<SmallVector<LoadedRun, 0>> loaded(nest.head.reads.size());
  SmallVector<Scalars, 0> operands;
  for (Shift shift : steps) {
    for (int64_t row : llvm::seq(rows)) {
      if (row > 0)
        shift[rowLoop] = row;
      Run run = getRun(at, shift);
      operands.resize(operands.size() + run.lanes);
      for (auto [read, known] : llvm::zip_equal(nest.head.reads, loaded))
        for (auto [lane, element] :
             llvm::zip_equal(MutableArrayRef(operands).take_back(run.lanes),
                             loadOnce(b, read.access, run, shift, known)))
          lane.push_back(element);
    }
  }
  for (auto [number, elements] : llvm::enumerate(operands)) {
    Value &total = totals[number % totals.size()];
    int64_t lane = static_cast<int64_t>(number) % first.lanes;
    total = b.evaluateHead(nest, elements, total, b.isPresent(first, lane));
  }
  return totals;
}

/// Reduces over `loops`, the first of them only from `begin` to `end`.
Scalars WindowReducer::reduceRange(ArrayRef<int64_t> loops, Indices at,
                                   const Index &begin, const Index &end,
                                   Scalars totals) {
  int64_t loop = loops.front();
  Index done = begin;
  if (loops.size() == 1 && unroll > 1) {
    SmallVector<Shift> steps(unroll, Shift(nest.getNumLoops()));
    for (int64_t index : llvm::seq(unroll))
      steps[index][loop] = index;
    done = end / unroll * unroll;
    totals = b.addLoop(begin, done, unroll, totals,
                       [&](const Index &index, ValueRange carried) {
                         at[loop] = index;
                         return addSteps(at, steps, carried);
                       });
    if (end.getMultiple() % unroll == 0)
      return totals;
  }
  return b.addLoop(done, end, 1, totals,
                   [&](const Index &index, ValueRange carried) {
                     at[loop] = index;
                     return reduce(loops.drop_front(), at, carried);
                   });
}

Scalars WindowReducer::reduce(ArrayRef<int64_t> loops, const Indices &at,
                              Scalars totals) {
  std::optional<int64_t> steps = countSteps(loops);
  if (steps == 0)
    return totals;
  if (steps && *steps <= unroll)
    return addSteps(at, listSteps(loops), totals);

  Index size = b.getSizes(nest, loops.front()).front();
  std::optional<Combiner> combiner = nest.getCombiner();
  if (!combiner || !combiner->isFloatSum() ||
      (steps && *steps <= kTermsInWindowSum))
    return reduceRange(loops, at, 0, size, totals);

  int64_t inner = countSteps(loops.drop_front()).value_or(kTermsInWindowSum);
  int64_t length =
      llvm::divideCeilSigned(kTermsInWindowSum, inner * unroll) * unroll;
  Value zero = arith::ConstantOp::create(b, combiner->getIdentity());
  return b.addLoop(0, size, length, totals,
                   [&](const Index &begin, ValueRange carried) {
                     Scalars sums = reduceRange(loops, at, begin,
                                                minimum(begin + length, size),
                                                Scalars(carried.size(), zero));
                     for (auto [sum, total] : llvm::zip_equal(sums, carried))
                       sum = combiner->build(b, b.getLoc(), sum, total);
                     return sums;
                   });
}

void WindowReducer::build() {
  Scalars totals = reduce(nest.getLoops(Role::Reduction), first.at,
                          Scalars(rows * first.lanes, nest.init));
  SmallVector<Run, 0> runs(rows, first);
  for (int64_t row : llvm::seq<int64_t>(1, rows))
    runs[row].at[rowLoop] = first.at[rowLoop] + row;
  b.addTail(nest, runs, totals);
}

LogicalResult ingot::tileGpuWindow(BlockBuilder &b, const Nest &nest,
                                   ScheduleAttr schedule) {
  int64_t loop = schedule.getVectorLoop();
  int64_t rowLoop = schedule.getRowLoop();
  int64_t rows = schedule.getRows();
  if (!nest.init || !isParallelLoop(nest, loop) ||
      (rows > 1 && (!isParallelLoop(nest, rowLoop) ||
                    !nest.loops[rowLoop].extent.divide(rows))))
    return failure();

  ResultGrid grid(b, nest, loop, schedule.getLanes(), rowLoop, rows);
  b.forEachBlock(
      ceilDivide(grid.getCount(), b.getThreads()), [&](ArrayRef<Index> block) {
        Index number = block.front() * b.getThreads() + b.getThread();
        b.addIf(b.isLess(number, grid.getCount()), [&] {
          Run run = b.getRun(
              nest,
              grid.getOrigin(number.within(0, grid.getCount().getHigh() - 1)),
              loop, schedule.getLanes());
          run.guard = {};
          WindowReducer(b, nest, schedule, run).build();
        });
      });
  return success();
}
