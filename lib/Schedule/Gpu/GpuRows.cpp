//===- GpuRows.cpp - GPU schedules for rows -------------------------------===//
//
// A block has `task_rows` teams of threads, and a team shares one row or one
// chunk of it. In a step, each member takes `vectors` runs of `lanes` elements
// along `vector_loop`. That is the row's loop if a row is contiguous. Otherwise
// it is a parallel loop, and a team has a row for each lane.
//
//===----------------------------------------------------------------------===//

#include "GpuSchedules.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Target/GpuAccess.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// So many neighbouring threads fill a cache line with their widest accesses.
static constexpr int64_t kAccessesPerLine = 8;

/// A block of rows has at least a subgroup for each of a multiprocessor's four
/// schedulers. One that streams its row has two. The largest block has 64
/// registers for each thread, and one of half that size has 128.
static constexpr int64_t kFewestRowThreads = 128;
static constexpr int64_t kStreamingRowThreads = 256;
static constexpr int64_t kMostRowThreads = 1024;

/// The registers that a thread fills with loads in a step, and the most that it
/// gives to a row that then need not be read again.
static constexpr int64_t kStepRegisters = 16;
static constexpr int64_t kResidentRegisters = 32;

/// A thread alone adds up fewer elements than this faster than a team does.
static constexpr int64_t kShortestSharedSum = 32;

static int64_t roundUpToPowerOfTwo(int64_t n) {
  return static_cast<int64_t>(llvm::bit_ceil<uint64_t>(n));
}

static int64_t estimateIterations(const Nest &nest, ArrayRef<int64_t> loops) {
  return std::max<int64_t>(product(nest.getExtents(loops)).estimate(), 1);
}

/// Returns the access of the head that covers the most elements, or null.
static const Access *findLargestRead(const Nest &nest) {
  const Access *largest = nullptr;
  int64_t most = 0;
  for (const Element &read : nest.head.reads) {
    int64_t elements = estimateIterations(
        nest, llvm::filter_to_vector(
                  llvm::seq(nest.getNumLoops()),
                  [&](int64_t loop) { return read.access.variesAlong(loop); }));
    if (read.access.source && elements > most) {
      largest = &read.access;
      most = elements;
    }
  }
  return largest;
}

/// Returns the loop of `role` along which `access` is contiguous, or -1.
static int64_t findUnitStride(const Nest &nest, const Access *access,
                              Role role) {
  for (int64_t loop : nest.getLoops(role))
    if (access && access->strides[loop] == 1)
      return loop;
  return -1;
}

namespace {
/// Chooses the sizes of a schedule whose vector loop is known.
class RowScheduler {
public:
  RowScheduler(const Nest &nest, int64_t loop);
  Schedule schedule();

private:
  /// Returns the registers that `formula` loads for each element.
  int64_t countRegisters(const Formula &formula) const;
  int64_t chooseRunLanes() const;
  int64_t chooseTeamsSideBySide();
  int64_t chooseTeam(int64_t runs, int64_t teams, int64_t most);

  const Nest &nest;
  Schedule s;
  bool isAcross;
  SmallVector<int64_t> reduced;
  bool hasStaticLength;
  /// How many rows or chunks there are, and how long each is.
  int64_t rows;
  int64_t length;
  /// The registers that an element takes while it is loaded or held.
  int64_t registers;
};
} // namespace

RowScheduler::RowScheduler(const Nest &nest, int64_t loop)
    : nest(nest), s{KernelKind::Row, loop},
      isAcross(nest.loops[loop].role == Role::Parallel),
      reduced(nest.getLoops(nest.init ? Role::Reduction : Role::Row)),
      hasStaticLength(product(nest.getExtents(reduced)).isStatic()),
      rows(estimateIterations(nest, nest.getLoops(Role::Parallel))),
      length(estimateIterations(nest, reduced)),
      registers(std::max(
          countRegisters(nest.head),
          llvm::divideCeilSigned(
              getElementBytes(getElementTypeOrSelf(nest.headResult)), 4))) {
  // Too many threads cost many rows more than too few cost a handful.
  if (!product(nest.getExtents(nest.getLoops(Role::Parallel))).isStatic())
    rows *= 4;
  if (!nest.chunks)
    return;
  int64_t chunks = std::max<int64_t>(nest.chunks->estimate(), 1);
  rows *= chunks;
  length = llvm::divideCeilSigned(length, chunks);
}

int64_t RowScheduler::countRegisters(const Formula &formula) const {
  int64_t count = 0;
  for (const Element &read : formula.reads)
    if (read.access.variesAlong(s.vectorLoop))
      count += llvm::divideCeilSigned(
          getElementBytes(getElementTypeOrSelf(read.scalar)), 4);
  return count;
}

/// A run is the widest access that the strides leave aligned.
int64_t RowScheduler::chooseRunLanes() const {
  const Access *read = findLargestRead(nest);
  if (!read || read->strides[s.vectorLoop] != 1)
    return 1;
  int64_t lanes =
      kGpuAccessBytes / getElementBytes(getElementTypeOrSelf(read->source));
  // Each lane of a run across has the statistics of a row to keep.
  if (isAcross)
    lanes = std::min<int64_t>(lanes, 4);
  while (lanes > 1 && lanes * registers > kResidentRegisters)
    lanes /= 2;
  const Extent &extent = nest.loops[s.vectorLoop].extent;
  if (extent.isStatic() || isAcross)
    lanes = std::gcd(lanes, extent.getFactor());
  for (auto [loop, stride] : llvm::enumerate(read->strides))
    if (std::cmp_not_equal(loop, s.vectorLoop) && stride.isStatic())
      lanes = std::gcd(lanes, stride.getFactor());
  return lanes;
}

/// Neighbouring teams fill a cache line, unless that leaves too few blocks.
int64_t RowScheduler::chooseTeamsSideBySide() {
  auto hasEnoughBlocks = [&](int64_t columns) {
    return 2 * rows >= kMultiprocessors * columns;
  };
  while (s.lanes > 1 && !hasEnoughBlocks(kAccessesPerLine * s.lanes))
    s.lanes /= 2;
  int64_t teams = kAccessesPerLine;
  while (teams * s.lanes < 4 * kAccessesPerLine &&
         hasEnoughBlocks(2 * teams * s.lanes))
    teams *= 2;
  return std::min(teams, roundUpToPowerOfTwo(estimateIterations(
                             nest, nest.getLoops(Role::Parallel))));
}

/// Returns the size of a team for `runs`, which is at most `most`, and sets the
/// runs of a step. There are `teams` in all.
int64_t RowScheduler::chooseTeam(int64_t runs, int64_t teams, int64_t most) {
  int64_t widest = std::max(registers, countRegisters(nest.tail) / 2) * s.lanes;
  int64_t usual = std::max<int64_t>(
      std::min(kStepRegisters / s.lanes, kResidentRegisters / widest), 1);
  s.vectors = usual;
  if (!hasStaticLength)
    return most;

  int64_t team = roundUpToPowerOfTwo(llvm::divideCeilSigned(runs, usual));
  if (!isAcross)
    team =
        std::max(team, std::min(kAccessesPerLine, roundUpToPowerOfTwo(runs)));
  // A thread's work is serial, so few rows are spread over more threads.
  while (team < runs && teams * team < kMultiprocessors * kFewestRowThreads)
    team *= 2;
  team = std::min(team, most);

  s.vectors = llvm::divideCeilSigned(runs, team);
  if (s.vectors <= usual)
    return team;

  // The row takes several steps, unless it would be read twice and still fits.
  int64_t held = registers + (nest.init ? 0 : countRegisters(nest.tail));
  int64_t fitting = kResidentRegisters / (held * s.lanes);
  if (nest.init || nest.chunks || s.vectors > fitting)
    s.vectors = std::clamp<int64_t>(fitting, 1, usual);
  return team;
}

Schedule RowScheduler::schedule() {
  s.lanes = chooseRunLanes();
  int64_t side = isAcross ? chooseTeamsSideBySide() : 1;
  int64_t teams = isAcross ? llvm::divideCeilSigned(rows, s.lanes) : rows;
  int64_t runs = isAcross ? length : llvm::divideCeilSigned(length, s.lanes);

  // A large block pays where its registers or the cache can then hold its rows,
  // and where blocks are few.
  int64_t most = kStreamingRowThreads;
  if (hasStaticLength && !nest.chunks &&
      (!nest.init || teams < 2 * kMultiprocessors * side)) {
    bool isLean = nest.init ? registers <= 2
                            : registers + countRegisters(nest.tail) == 1 &&
                                  !isAcross && nest.head.isHarmless();
    most = isLean ? kMostRowThreads : kMostRowThreads / 2;
  }

  int64_t team = chooseTeam(runs, teams, most / side);
  s.threads = std::max(team * side, kFewestRowThreads);
  s.taskRows = s.threads / team;
  return s;
}

Schedule ingot::scheduleGpuRows(const Nest &nest, int64_t row, const Target &) {
  const Access *read = findLargestRead(nest);
  int64_t across = findUnitStride(nest, read, Role::Parallel);
  bool writesAlongRow = !isa<SummarizeOp>(nest.anchor) &&
                        nest.writes.front().access.strides[row] == 1;
  return RowScheduler(nest, across < 0 || writesAlongRow ? row : across)
      .schedule();
}

std::optional<Schedule> ingot::scheduleGpuReducedRows(const Nest &nest) {
  if (!nest.getCombiner() ||
      llvm::any_of(nest.head.reads, [](const Element &read) {
        return !read.access.bounds.empty();
      }))
    return std::nullopt;
  const Access *read = findLargestRead(nest);
  int64_t along = findUnitStride(nest, read, Role::Reduction);
  int64_t across = findUnitStride(nest, read, Role::Parallel);
  if (along >= 0 && across < 0 &&
      nest.loops[along].extent.estimate() >= kAccessesPerLine)
    return RowScheduler(nest, along).schedule();

  // Otherwise a thread for each result is as well coalesced, and it is faster
  // unless such threads are few and each has much to do.
  SmallVector<int64_t> reduced = nest.getLoops(Role::Reduction);
  int64_t results = estimateIterations(nest, nest.getResultLoops());
  if (estimateIterations(nest, reduced) < kShortestSharedSum ||
      results >= kMultiprocessors * kMostRowThreads)
    return std::nullopt;
  return RowScheduler(nest, across >= 0 ? across : reduced.back()).schedule();
}
