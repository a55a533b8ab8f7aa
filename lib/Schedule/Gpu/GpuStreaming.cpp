//===- GpuStreaming.cpp - GPU schedules that stream elements --------------===//
//
// These kernels have little reuse to plan. What matters is wide and coalesced
// accesses, and enough of them in flight.
//
//===----------------------------------------------------------------------===//

#include "GpuSchedules.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Schedule/GpuLimits.h"
#include "ingot/Target/GpuAccess.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// Each lane is a copy of the formula, and a register for each of its values.
static constexpr int64_t kMaxComputedLanes = 8;

/// Small blocks spread a small tensor over more multiprocessors.
static constexpr int64_t kStreamingThreads = 128;

/// A kernel with this many threads gives each scheduler four subgroups to
/// switch between. Only beyond that does a thread take more work.
static constexpr int64_t kBusyThreads = kMultiprocessors * 512;

/// The accesses that a thread starts before it waits for one.
static constexpr int64_t kAccessesInFlight = 4;

/// A formula of this many cycles hides the latency of memory by itself.
static constexpr int64_t kLatencyHidingCycles = 32;

/// A line of a transposed tile has at least this many elements and accesses, so
/// that it covers a cache line. With less than half a line along either loop,
/// most threads would be idle, and the cache makes up for strided reads.
static constexpr int64_t kTransposedElements = 32;
static constexpr int64_t kTransposedAccesses = 8;

/// How many steps of a window are straight-line code: a 3x3 filter, or one row
/// of a larger one.
static constexpr int64_t kUnrolledTaps = 9;
static constexpr int64_t kUnrolledTerms = 8;

/// The accumulators of a thread, which leave it registers for its taps.
static constexpr int64_t kWindowResults = 8;

/// Enough for a thread on each column of a usual task, while each may still
/// have 128 registers.
static constexpr int64_t kBatchThreads = 512;

/// Only a block of up to this size has accumulation registers to spare on AMD.
/// A batch with hundreds of pointers would otherwise spill to scratch.
static constexpr int64_t kAMDBatchThreads = 256;

/// Returns the lanes that suit the accesses which are contiguous along `loop`.
static int64_t getAlignedLanes(const Nest &nest, int64_t loop) {
  // A gather is coalesced only if neighbouring threads do neighbouring lanes.
  if (!nest.head.isHarmless() || !nest.tail.isHarmless())
    return 1;
  bool computes = nest.anchor || !nest.tail.ops.empty();
  int64_t lanes = computes ? kMaxComputedLanes : kGpuAccessBytes;
  for (const auto &[scalar, access] : llvm::concat<const Element>(
           nest.head.reads, nest.tail.reads, nest.writes))
    if (access.source && access.variesAlong(loop))
      lanes = std::min(
          lanes, kGpuAccessBytes /
                     getElementBytes(getElementTypeOrSelf(access.source)));

  const Access &write = nest.writes.front().access;
  if (write.strides[loop] != 1)
    return 1;
  lanes = std::gcd(lanes, write.offset.getStatic().value_or(0));
  for (auto [other, stride] : llvm::enumerate(write.strides))
    if (std::cmp_not_equal(other, loop))
      lanes = std::gcd(lanes, stride.getStatic().value_or(0));
  while (lanes > std::max<int64_t>(nest.loops[loop].extent.estimate(), 1))
    lanes /= 2;
  return lanes;
}

int64_t ingot::chooseGpuLanes(const Nest &nest, int64_t loop) {
  for (const auto &[scalar, read] :
       llvm::concat<const Element>(nest.head.reads, nest.tail.reads))
    if (read.source && std::abs(read.strides[loop].getFactor()) > 1)
      return 1;
  return getAlignedLanes(nest, loop);
}

bool ingot::canAssembleAtOnce(const Assembly &assembly) {
  if (!assembly.isOrdered || assembly.pieces.empty())
    return true;
  Value result = assembly.pieces.front().writes.front().access.source;
  return llvm::all_of(result.getParentBlock()->getOps<tensor::InsertSliceOp>(),
                      [](tensor::InsertSliceOp op) {
                        return llvm::all_of(
                            op.getStaticStrides(),
                            [](int64_t step) { return step > 0; });
                      });
}

static int64_t estimateResults(const Nest &nest) {
  return product(nest.getExtents(nest.getResultLoops())).estimate();
}

/// Returns how many runs a thread of an elementwise nest takes.
static int64_t chooseRunsInFlight(const Nest &nest, int64_t lanes) {
  int64_t streams = llvm::count_if(nest.tail.reads, [&](const Element &read) {
    return read.access.source &&
           read.access.strides == nest.writes.front().access.strides;
  });
  int64_t most = std::min(kAccessesInFlight / std::max<int64_t>(streams, 1),
                          kAccessesInFlight * kLatencyHidingCycles /
                              (lanes * nest.tail.estimateCycles()));
  // A thread with many runs makes the last blocks of a small grid run alone.
  int64_t affordable = estimateResults(nest) / lanes / (2 * kBusyThreads);
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::max<int64_t>(std::min(most, affordable), 1)));
}

Schedule ingot::scheduleGpuElementwise(const Nest &nest, const Target &) {
  Schedule s{KernelKind::Elementwise, nest.getInnermostLoop()};
  s.threads = kStreamingThreads;
  int64_t rowLoop = findTransposedLoop(nest.tail.getAccesses(), s.vectorLoop);
  auto isLong = [&](int64_t loop) {
    return nest.loops[loop].extent.estimate() >= kTransposedElements / 2;
  };
  if (rowLoop < 0 || !isLong(rowLoop) || !isLong(s.vectorLoop)) {
    s.lanes = chooseGpuLanes(nest, s.vectorLoop);
    s.vectors = chooseRunsInFlight(nest, s.lanes);
    return s;
  }
  s.rowLoop = rowLoop;
  s.lanes = std::min(getAlignedLanes(nest, s.vectorLoop), kMaxComputedLanes);
  s.taskRows = s.taskColumns =
      std::max(kTransposedElements, kTransposedAccesses * s.lanes);
  s.threads = std::max(s.threads, s.taskRows * s.taskColumns / s.lanes /
                                      kAccessesInFlight);
  return s;
}

Schedule ingot::scheduleGpuAssembly(const Assembly &assembly, const Target &) {
  if (!canAssembleAtOnce(assembly))
    return {};
  Schedule s{KernelKind::Assembly};
  s.threads = kStreamingThreads;
  for (const Nest &piece : assembly.pieces) {
    int64_t lanes = chooseGpuLanes(piece, piece.getInnermostLoop());
    s.lanes = std::max(s.lanes, lanes);
    s.vectors = std::max(s.vectors, chooseRunsInFlight(piece, lanes));
  }
  return s;
}

Schedule ingot::scheduleGpuBatch(BatchOp, const Target &target) {
  Schedule s{KernelKind::Batch};
  s.threads = target.name == "amdgpu" ? kAMDBatchThreads : kBatchThreads;
  return s;
}

Schedule ingot::scheduleGpuWindow(const Nest &nest, const Target &) {
  Schedule s{KernelKind::Window, nest.getInnermostLoop()};
  s.threads = kStreamingThreads;
  // A thread's steps are a chain, so a small window is done soonest by many.
  int64_t affordable = std::clamp<int64_t>(estimateResults(nest) / kBusyThreads,
                                           1, kWindowResults);
  s.lanes = chooseGpuLanes(nest, s.vectorLoop);
  while (s.lanes > affordable)
    s.lanes /= 2;

  // Neighbouring results share their weights, and where windows overlap, taps.
  int64_t rowLoop = getNextParallelLoop(nest, s.vectorLoop);
  if (rowLoop >= 0 && nest.head.isHarmless() &&
      nest.head.estimateCycles() < kLatencyHidingCycles)
    while (2 * s.rows * s.lanes <= affordable &&
           2 * s.rows <= kAccessesInFlight &&
           nest.loops[rowLoop].extent.divide(2 * s.rows))
      s.rows *= 2;
  if (s.rows > 1)
    s.rowLoop = rowLoop;

  std::optional<int64_t> steps =
      product(nest.getExtents(nest.getLoops(Role::Reduction))).getStatic();
  s.unroll = steps == kUnrolledTaps ? kUnrolledTaps : kUnrolledTerms;
  // Each unrolled step has its operands in registers.
  int64_t operands = s.rows * s.lanes * nest.head.estimateCycles();
  while (s.unroll > 1 && operands > kWindowResults * kUnrolledTerms) {
    s.unroll /= 2;
    operands /= 2;
  }
  return s;
}
