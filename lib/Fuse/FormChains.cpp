//===- FormChains.cpp - Keep large intermediate images in cache -----------===//

#include "ingot/Dialect/Weights.h"
#include "ingot/Fuse/Chain.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Fuse/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FORMCHAINSPASS
#include "ingot/Fuse/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Each window adds rows that every thread has to compute again, so a longer
/// chain gains no more. The limit also keeps the pass linear.
static constexpr size_t kMaxLinks = 6;

/// A vector takes about as long to go to L3 and back as this many steps of a
/// reduction do. A producer with many more hides the trip.
static constexpr int64_t kStepsToHideTraffic = 64;

/// Each row of an image ends in a short register tile, so it needs some whole
/// ones.
static constexpr int64_t kMinTilesInRow = 4;

/// A step of more rows saves little copying, and leaves fewer tasks.
static constexpr int64_t kMaxChainStep = 4;

static int64_t countLinkBytes(Value tensor) {
  return product(getShape(tensor)).getFactor() *
         getElementBytes(getElementTypeOrSelf(tensor));
}

/// Returns whether `link` is cheap for the memory that its result takes.
static bool isWorthKeeping(const ChainLink &link, const Target &target) {
  const Nest &nest = link.nest;
  return countLinkBytes(link.op->getResult(0)) >= 2 * target.l2Bytes &&
         product(nest.getExtents(nest.getLoops(Role::Reduction))).estimate() <=
             kStepsToHideTraffic;
}

/// Returns the most rows that a step of `chain` may take, while its bands and
/// weights leave a quarter of L2 to what passes through. Fails if it would not
/// gain.
static std::optional<int64_t> chooseChainStep(const Chain &chain,
                                              const Target &target) {
  int64_t weights = 0;
  for (const ChainLink &link : chain.links) {
    ScheduleAttr schedule = link.schedule;
    int64_t pixels =
        link.rowElements /
        link.nest.loops[schedule.getVectorLoop()].extent.estimate();
    if (pixels < kMinTilesInRow * schedule.getRows() ||
        (link.op != chain.links.back().op && !isWorthKeeping(link, target)))
      return std::nullopt;
    for (const Element &read : link.nest.head.reads)
      if (read.access.source && read.access.source.getDefiningOp<WeightOp>())
        weights += countLinkBytes(read.access.source);
  }
  for (int64_t step = kMaxChainStep; step >= 1; --step) {
    std::optional<SmallVector<ChainBand>> bands = chain.getBands(step);
    if (!bands)
      break;
    int64_t bytes = weights;
    for (auto [link, band] : llvm::zip(llvm::drop_end(chain.links), *bands))
      bytes +=
          band.rows * link.rowElements * getElementBytes(link.getElementType());
    if (bytes <= target.l2Bytes * 3 / 4)
      return step;
  }
  return std::nullopt;
}

static void buildChain(ArrayRef<FusedOp> links, int64_t step) {
  FusedOp last = links.back();
  OpBuilder b(last);
  FusedOp chain = buildFused(b, links.front()->getLoc(), [&](OpBuilder &) {
    return SmallVector<Value>(last.getResults());
  });
  Operation *yield = chain.getBody()->getTerminator();
  last.getResult(0).replaceAllUsesExcept(chain.getResult(0), yield);
  for (FusedOp link : links) {
    // The tiled code stands outside the links, and uses their scalars.
    for (Operation &op :
         llvm::make_early_inc_range(link.getBody()->without_terminator()))
      if (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>) &&
          areValuesDefinedAbove(op.getOperands(), link.getRegion()))
        op.moveBefore(yield);
    link->moveBefore(yield);
  }
  chain.setScheduleAttr(ScheduleAttr::get(b.getContext(), KernelKind::Chain, -1,
                                          1, 1, -1, 1, 1, step, 1, false, false,
                                          false, 1, 1, 0, 0, 1, 1));
}

/// Chains the longest run at the front of `groups` that gains by it. Returns
/// how many groups that took, or 1.
static size_t chainFront(ArrayRef<FusedOp> groups, const Target &target) {
  size_t count = 1;
  while (count < std::min(groups.size(), kMaxLinks) &&
         countLinkBytes(groups[count - 1]->getResult(0)) >= 2 * target.l2Bytes)
    ++count;
  for (; count > 1; --count) {
    std::optional<Chain> chain = Chain::of(groups.take_front(count));
    if (auto step = chain ? chooseChainStep(*chain, target) : std::nullopt) {
      buildChain(groups.take_front(count), *step);
      break;
    }
  }
  return count;
}

namespace {
struct FormChainsPass : ingot::impl::FormChainsPassBase<FormChainsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->isGpu())
      return;
    // A link moves down to the last one, so no other kernel may lie between.
    SmallVector<SmallVector<FusedOp>> runs;
    getOperation().walk([&](Block *block) {
      if (isa<FusedOp>(block->getParentOp()))
        return;
      bool isBroken = true;
      for (Operation &op : *block) {
        auto group = dyn_cast<FusedOp>(op);
        if (!group || group.getNumResults() != 1) {
          isBroken |= op.getNumRegions() != 0;
          continue;
        }
        if (std::exchange(isBroken, false))
          runs.emplace_back();
        runs.back().push_back(group);
      }
    });
    for (ArrayRef<FusedOp> groups : runs)
      while (!groups.empty())
        groups = groups.drop_front(chainFront(groups, *target));
  }
};
} // namespace
