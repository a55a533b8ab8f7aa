//===- Schedule.cpp - Choose each kernel's lowering -----------------------===//

#include "Gpu/GpuSchedules.h"
#include "Schedules.h"
#include "SharedPanels.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Schedule/Passes.h"
#include "ingot/Schedule/VectorDemand.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SCHEDULEPASS
#include "ingot/Schedule/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The length of a register on most boards that have scalable vectors.
static constexpr int64_t kUsualVectorBits = 256;

ScheduleAttr Schedule::build(MLIRContext *context) const {
  return ScheduleAttr::get(context, kind, vectorLoop, lanes, vectors, rowLoop,
                           rows, unroll, taskRows, taskColumns, byColumns, pack,
                           prefetch, threads, group, panelWidth, taskDepth,
                           patchHeight, patchWidth);
}

int64_t ingot::countUsualBlocks(const Target &target) {
  return std::max(kUsualVectorBits, 8 * target.vectorBytes) / kVectorBlockBits;
}

int64_t ingot::chooseLanes(const Nest &nest, int64_t loop,
                           const Target &target) {
  // Narrower elements are widened to 32 bits as soon as there is arithmetic.
  int64_t bytes = nest.isCopy() ? 1 : sizeof(float);
  for (const Element &element : llvm::concat<const Element>(
           nest.head.reads, nest.tail.reads, nest.writes))
    if (element.access.source && element.access.variesAlong(loop))
      bytes = std::max(
          bytes, getElementBytes(getElementTypeOrSelf(element.access.source)));
  auto useful = static_cast<int64_t>(
      llvm::bit_ceil<uint64_t>(nest.loops[loop].extent.estimate()));
  if (!target.scalable)
    return std::clamp<int64_t>(target.vectorBytes / bytes, 1, useful);

  VectorDemand demand = nest.anchor ? VectorDemand::ofHead(nest, loop)
                                    : VectorDemand::ofTail(nest, loop);
  if (useful == 1 || !demand.suits(target))
    return 1;
  return std::clamp(useful / countUsualBlocks(target), kMinScalableLanes,
                    kMaxRegistersInGroup * kVectorBlockBits / 8 / bytes);
}

int64_t ingot::getNextParallelLoop(const Nest &nest, int64_t vectorLoop) {
  SmallVector<int64_t> loops = nest.getLoops(Role::Parallel);
  llvm::erase(loops, vectorLoop);
  return loops.empty() ? -1 : loops.back();
}

namespace {
/// How one family of targets schedules each kind of kernel.
struct Schedulers {
  Schedule (*batch)(BatchOp, const Target &);
  Schedule (*assembly)(const Assembly &, const Target &);
  Schedule (*elementwise)(const Nest &, const Target &);
  Schedule (*attention)(const Nest &, const Target &);
  Schedule (*rows)(const Nest &, int64_t, const Target &);
  Schedule (*reduction)(const Nest &, const Target &);
};
} // namespace

static constexpr Schedulers kCpuSchedulers = {
    scheduleBatch,     scheduleAssembly, scheduleElementwise,
    scheduleAttention, scheduleRows,     scheduleReduction};
static constexpr Schedulers kGpuSchedulers = {
    scheduleGpuBatch,     scheduleGpuAssembly, scheduleGpuElementwise,
    scheduleGpuAttention, scheduleGpuRows,     scheduleGpuReduction};

static Schedule chooseSchedule(Block &body, const Target &target) {
  const Schedulers &schedule = target.isGpu() ? kGpuSchedulers : kCpuSchedulers;
  if (auto batches = body.getOps<BatchOp>(); !batches.empty())
    return schedule.batch(*batches.begin(), target);
  if (std::optional<Assembly> assembly = Assembly::ofKernel(body))
    return schedule.assembly(*assembly, target);
  std::optional<Nest> nest = Nest::ofKernel(body);
  if (!nest)
    return {};
  if (!nest->anchor)
    return schedule.elementwise(*nest, target);
  if (isa<AttentionOp>(nest->anchor))
    return schedule.attention(*nest, target);
  if (isa<SoftmaxOp, NormOp, SummarizeOp>(nest->anchor))
    return schedule.rows(*nest, nest->getLoops(Role::Row).front(), target);
  return scheduleOnSharedPanels(*nest, target, [&](const Target &level) {
    return schedule.reduction(*nest, level);
  });
}

namespace {
struct SchedulePass : ingot::impl::SchedulePassBase<SchedulePass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    getOperation().walk([&](FusedOp fused) {
      if (fused.getSchedule())
        return;
      fused.setScheduleAttr(
          chooseSchedule(*fused.getBody(), *target).build(&getContext()));
    });
  }
};
} // namespace
