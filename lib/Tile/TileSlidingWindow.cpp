//===- TileSlidingWindow.cpp - Windows whose neighbours overlap -----------===//
//
// The rows of a depthwise convolution's register tile are neighbouring pixels,
// whose windows share most of their inputs. So the tile goes input by input,
// and not tap by tap: it loads each once, and adds it to every row that sees
// it. The taps stay in registers, and an input that is padding is left out.
//
//===----------------------------------------------------------------------===//

#include "DeferredTail.h"
#include "Lowerings.h"
#include "PaddedWindows.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns by how many taps the window of `read` moves from a row to the next,
/// if it is a whole number.
static std::optional<int64_t> getWindowPace(const Access &read, int64_t rows,
                                            int64_t taps) {
  if (!read.variesAlong(rows) || !read.variesAlong(taps))
    return std::nullopt;
  std::optional<Extent> pace = read.strides[rows].divide(read.strides[taps]);
  return pace ? pace->getStatic() : std::nullopt;
}

std::optional<int64_t> ingot::findSlidingPace(const Nest &nest,
                                              ScheduleAttr schedule,
                                              const Target &target) {
  int64_t rows = schedule.getRowLoop();
  int64_t taps = nest.getNumLoops() - 1;
  std::optional<int64_t> count = nest.loops[taps].extent.getStatic();
  std::optional<int64_t> columns =
      nest.loops[schedule.getVectorLoop()].extent.getStatic();
  if (schedule.getKind() != KernelKind::Window || target.scalable || rows < 0 ||
      !count || !columns || nest.findBound(rows) != nest.findBound(taps))
    return std::nullopt;
  // The sums must stay in registers, which they do not under a mask.
  if (llvm::popcount<uint64_t>(*columns % schedule.getLanes()) > 1 ||
      (schedule.getRows() + *count + 1) * schedule.getVectors() >
          target.vectorRegisters)
    return std::nullopt;

  std::optional<int64_t> pace;
  for (const auto &[scalar, read] : nest.head.reads) {
    if (!read.strides[rows].isStatic() || !read.strides[taps].isStatic() ||
        (read.source &&
         cast<RankedTensorType>(read.source.getType()).getEncoding()))
      return std::nullopt;
    if (!pace)
      pace = getWindowPace(read, rows, taps);
  }
  const Bound *bound = nest.findBound(rows);
  if (!pace || *pace < 1 || *pace >= *count ||
      (bound && bound->steps[rows] != *pace * bound->steps[taps]))
    return std::nullopt;
  return pace;
}

namespace {
class SlidingWindowTiler {
public:
  SlidingWindowTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
                     int64_t pace)
      : b(b), nest(nest), schedule(schedule), columns(schedule.getVectorLoop()),
        rows(schedule.getRowLoop()), taps(nest.getNumLoops() - 1), pace(pace) {}

  void build();

private:
  bool isPadding(const Tile &tile, int64_t input) const;
  void addLine(const Tile &line, VectorPlan plan, const Access &sums);
  void addLines(const Tile &tile, VectorPlan plan, const Access &sums,
                ArrayRef<int64_t> loops);
  void buildRegisterTile(const Tile &tile,
                         const std::optional<DeferredTail> &deferred);

  KernelBuilder &b;
  const Nest &nest;
  ScheduleAttr schedule;
  int64_t columns;
  int64_t rows;
  /// The innermost reduction loop, along which the window slides.
  int64_t taps;
  int64_t pace;
};
} // namespace

/// `input` counts taps from the first one of the tile's first row.
bool SlidingWindowTiler::isPadding(const Tile &tile, int64_t input) const {
  const Bound *bound = nest.findBound(rows);
  std::optional<int64_t> firstRow = tile[rows].start.getStatic();
  if (!bound || !firstRow)
    return false;
  int64_t index =
      bound->start + (((*firstRow * pace) + input) * bound->steps[taps]);
  return index < 0 || index >= bound->size;
}

/// Adds the terms of `line`, in which only the taps are left to reduce.
void SlidingWindowTiler::addLine(const Tile &line, VectorPlan plan,
                                 const Access &sums) {
  // With these strides the loop of taps counts inputs, since a later row sees
  // the same input through an earlier tap.
  SmallVector<Access> reads = nest.head.getAccesses();
  for (Access &read : reads) {
    int64_t shift = pace * read.strides[taps].getFactor();
    read.strides[rows] = read.strides[rows].getFactor() - shift;
    read.offset += line[rows].start * shift;
  }
  auto addTerm = [&](ValueRange elements) {
    IRMapping mapping;
    mapping.map(nest.headArgument, elements.back());
    return nest.head.build(b, elements.drop_back(), nest.headResult, mapping);
  };
  int64_t height = line[rows].extent.getFactor();
  int64_t count = line[taps].extent.getFactor();
  for (int64_t input : llvm::seq(((height - 1) * pace) + count)) {
    if (isPadding(line, input))
      continue;
    int64_t first =
        llvm::divideCeilSigned(std::max<int64_t>(input + 1 - count, 0), pace);
    int64_t end = std::min((input / pace) + 1, height);
    b.addGeneric(line.narrow(rows, first, end - first).narrow(taps, input, 1),
                 plan, reads, sums, addTerm);
  }
}

/// Builds the reduction `loops` around the lines of `tile`.
void SlidingWindowTiler::addLines(const Tile &tile, VectorPlan plan,
                                  const Access &sums, ArrayRef<int64_t> loops) {
  if (loops.empty())
    return addLine(tile, plan, sums);
  b.forEachTile(tile, {loops.front(), 1}, Remainder::Iterations,
                [&](const Tile &part) {
                  addLines(part, plan, sums, loops.drop_front());
                });
}

void SlidingWindowTiler::buildRegisterTile(
    const Tile &tile, const std::optional<DeferredTail> &deferred) {
  const Extent &width = tile[columns].extent;
  int64_t lanes = std::min(schedule.getLanes(), width.getFactor());
  VectorPlan plan{columns, lanes,
                  llvm::divideCeilSigned(width.getFactor(), lanes)};
  Access sums = b.addRegisters(tile, nest.init.getType(),
                               {{rows, tile[rows].extent}, {columns, width}});
  b.addFill(tile.only(nest.getResultLoops()), plan, sums, nest.init);
  addLines(tile, plan, sums,
           ArrayRef(nest.getLoops(Role::Reduction)).drop_back());
  if (deferred)
    return deferred->park(tile, plan, sums);
  b.addTail(nest, tile, plan, /*isRegisterTile=*/true, sums,
            [](ValueRange elements) { return elements[0]; });
}

void SlidingWindowTiler::build() {
  VectorPlan vectors{columns, schedule.getLanes(), schedule.getVectors()};
  auto buildStripe = [&](const Tile &stripe) {
    auto deferred = DeferredTail::of(b, nest, schedule, stripe);
    b.forEachPanel(stripe, vectors, [&](const Tile &tile) {
      buildRegisterTile(tile, deferred);
    });
    if (deferred)
      deferred->finish();
  };
  b.forEachTask(Tile(nest), getTaskCuts(nest, schedule),
                1.0 / static_cast<double>(vectors.lanes),
                [&](const Tile &task) {
                  forEachRowTile(b, nest, skipPaddedSteps(b, nest, rows, task),
                                 {rows, schedule.getRows()}, buildStripe);
                });
}

void ingot::tileSlidingWindow(KernelBuilder &b, const Nest &nest,
                              ScheduleAttr schedule, int64_t pace) {
  SlidingWindowTiler(b, nest, schedule, pace).build();
}
