//===- ScheduleWinograd.cpp - Where fewer multiplications pay -------------===//

#include "RegisterTile.h"
#include "Schedules.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Nest/Convolution.h"
#include "ingot/Schedule/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SCHEDULEWINOGRADPASS
#include "ingot/Schedule/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The kernel is more code and less accurate than a contraction, so it must
/// save this share of the time, and this many cycles.
static constexpr double kLeastWinogradShare = 0.15;
static constexpr double kLeastWinogradCycles = 20'000;

/// A longer patch is less accurate, so it must save this share of a shorter
/// one's time.
static constexpr double kLeastLongerPatchShare = 0.03;

/// A transform stores a vector a cycle at best, and has two or three operations
/// for each.
static constexpr double kCyclesPerTransformedVector = 1.6;

/// That of the filter reads all the taps again for each row of a patch.
static constexpr double kCyclesPerTap = 0.4;

/// A gather loads its lanes one by one.
static constexpr double kCyclesPerGatheredLane = 2;

/// A loop that needs more than this share of several load ports waits for them.
static constexpr double kUsableLoadSlots = 0.8;

/// Starting a register tile, and adding it to the sums in memory.
static constexpr double kCyclesPerPartialSum = 2;

/// A task transforms the whole filter, which this many patches make a small
/// part of its work.
static constexpr int64_t kMaxPatchesPerTask = 32;

/// A panel of more vectors would leave too few channels in L1.
static constexpr int64_t kMaxFilterVectors = 4;

/// What a dynamic side of an image is taken to be.
static constexpr int64_t kUsualImageSide = 56;

namespace {
/// The schedule of one convolution with one size of patch and at most `vectors`
/// in a register tile, and its cycles.
class WinogradPlan {
public:
  WinogradPlan(const Convolution &conv, std::array<int64_t, 2> sizes,
               int64_t vectors, const Target &target);

  double getCycles() const;
  double getDirectCycles() const;

  /// Whether a block of the filter stays in L1, or is as narrow as a tile can
  /// usefully be.
  bool fitsL1() const {
    return s.vectors <= 2 ||
           s.taskDepth * taps * s.vectors * target.vectorBytes <= getRoomInL1();
  }

  Schedule s{KernelKind::Winograd};

private:
  int64_t getRoomInL1() const { return target.l1Bytes * 5 / 8; }
  void chooseRows();
  void chooseDepth();
  void chooseColumns();
  double getImageCycles() const;

  const Convolution &conv;
  const Target &target;
  std::array<int64_t, 2> sizes;
  int64_t channels, filters, taps;
  /// The multiplications of a patch, for one channel and one filter.
  int64_t products = 1;
  /// How many patches the tasks of a slice share out.
  int64_t patches = 1;
  /// Whether an image may have any number of them.
  bool hasDynamicSide = false;
};
} // namespace

/// Returns the extent that `loop` most likely has.
static int64_t guessPixels(const Convolution &conv, int64_t loop) {
  const Extent &extent = conv.nest.loops[loop].extent;
  bool slides = llvm::any_of(conv.slides, [&](const Slide &slide) {
    return slide.resultLoop == loop;
  });
  // A dynamic batch is most often 1.
  return slides && !extent.isStatic() ? kUsualImageSide : extent.getFactor();
}

WinogradPlan::WinogradPlan(const Convolution &conv,
                           std::array<int64_t, 2> sizes, int64_t vectors,
                           const Target &target)
    : conv(conv), target(target), sizes(sizes),
      channels(conv.nest.loops[conv.channelLoop].extent.getFactor()),
      filters(conv.nest.loops[conv.filterLoop].extent.getFactor()),
      taps(conv.slides[0].taps * conv.slides[1].taps) {
  for (auto [slide, size] : llvm::zip(conv.slides, sizes))
    products *= slide.countInputs(size);
  s.patchHeight = sizes[0];
  s.patchWidth = sizes[1];
  s.vectorLoop = conv.filterLoop;
  s.lanes = target.vectorBytes / static_cast<int64_t>(sizeof(float));
  s.vectors = vectors;
  s.unroll = kStepsPerTurn;
  chooseRows();
  chooseDepth();
  chooseColumns();
}

/// Chooses the patches of a task, and the register tile that walks them.
void WinogradPlan::chooseRows() {
  bool isOpen = false;
  for (int64_t loop : llvm::reverse(conv.pixelLoops)) {
    int64_t size = 1;
    for (auto [slide, length] : llvm::zip(conv.slides, sizes))
      size = slide.resultLoop == loop ? length : size;
    bool isBatch = llvm::none_of(conv.slides, [&](const Slide &slide) {
      return slide.resultLoop >= 0 && slide.resultLoop <= loop;
    });
    // Images that fill a task by themselves keep its size static.
    bool isDynamic = !conv.nest.loops[loop].extent.isStatic();
    if (isBatch && isDynamic && !hasDynamicSide &&
        2 * patches >= kMaxPatchesPerTask)
      break;
    hasDynamicSide |= !isBatch && isDynamic;
    isOpen |= isBatch && isDynamic;
    s.rowLoop = loop;
    patches *= llvm::divideCeilSigned(guessPixels(conv, loop), size);
  }
  // Fewer patches are better if their inputs then stay in half of L2.
  int64_t most =
      target.l2Bytes / 2 /
      (products * channels * getElementBytes(conv.nest.init.getType()));
  if (2 * most < kMaxPatchesPerTask || most > kMaxPatchesPerTask)
    most = kMaxPatchesPerTask;
  // An even number of tasks keeps two threads level.
  int64_t tasks = llvm::divideCeilSigned(patches, most);
  s.taskRows =
      llvm::divideCeilSigned(patches, tasks == 1 ? 1 : tasks + (tasks % 2));

  TileProblem problem{s.taskRows, s.vectors * s.lanes, s.lanes};
  problem.padsColumns = true;
  RegisterTile tile = chooseRegisterTile(problem, target);
  s.rows = tile.rows;
  s.vectors = tile.vectors;
  if (isOpen)
    s.taskRows *= std::max<int64_t>(kMaxPatchesPerTask / 2 / s.taskRows, 1);
}

/// A block of the filter and a row of its transform must each fit in L1, beside
/// the inputs that pass through. Equal blocks of whole vectors need no tails.
void WinogradPlan::chooseDepth() {
  constexpr int64_t kLeastDepth = 16;
  int64_t room = getRoomInL1() / target.vectorBytes / s.vectors /
                 std::max(conv.slides[1].countInputs(sizes[1]), taps);
  int64_t most = std::max(room / s.lanes * s.lanes, kLeastDepth);
  s.taskDepth = std::min(most, channels);
  for (int64_t depth = most; 2 * depth > most; depth -= s.lanes)
    if (channels % depth == 0) {
      s.taskDepth = depth;
      break;
    }
}

/// Tasks that share patches may each have to transform them, so the filters are
/// divided only while that is a small part of a task.
void WinogradPlan::chooseColumns() {
  constexpr double kMostRepeatedShare = 0.15;
  int64_t width = s.lanes * s.vectors;
  int64_t panels = llvm::divideCeilSigned(filters, width);
  int64_t rowTasks =
      hasDynamicSide ? 1 : llvm::divideCeilSigned(patches, s.taskRows);
  int64_t blocks = 1;
  while (2 * blocks <= panels && blocks * rowTasks < kEnoughTasks &&
         (blocks * rowTasks == 1 ||
          2 * static_cast<double>(blocks) * getImageCycles() <
              kMostRepeatedShare * getCycles()))
    blocks *= 2;
  s.taskColumns = width * llvm::divideCeilSigned(panels, blocks);

  int64_t filterBytes =
      channels * filters * taps *
      getElementBytes(getElementTypeOrSelf(conv.filter.source));
  int64_t pixelBytes = patches * sizes[0] * sizes[1] * (channels + filters) *
                       getElementBytes(conv.nest.init.getType());
  s.prefetch = filterBytes + pixelBytes >= target.l2Bytes / 2;
}

double WinogradPlan::getImageCycles() const {
  double cycles = 2 * kCyclesPerTransformedVector;
  if (conv.image.strides[conv.channelLoop] != 1)
    cycles += kCyclesPerGatheredLane * static_cast<double>(s.lanes);
  return cycles *
         static_cast<double>(patches * products *
                             llvm::divideCeilSigned(channels, s.lanes));
}

static double countLoadSlots(const Target &target) {
  return std::max(kUsableLoadSlots * static_cast<double>(target.loadPorts),
                  1.0);
}

double WinogradPlan::getCycles() const {
  auto ports = static_cast<double>(target.multiplyAddPorts);
  auto panels =
      static_cast<double>(llvm::divideCeilSigned(filters, s.lanes * s.vectors));
  auto vectors = static_cast<double>(s.vectors);
  auto getStepCycles = [&](int64_t rows) -> double {
    if (rows == 0)
      return 0;
    double sums = static_cast<double>(rows) * vectors;
    double loads = static_cast<double>(rows) + vectors;
    return std::max({sums / ports, loads / countLoadSlots(target),
                     static_cast<double>(target.multiplyAddLatency)}) +
           (kCyclesPerPartialSum * sums / static_cast<double>(s.taskDepth));
  };
  int64_t columns = conv.slides[1].countInputs(sizes[1]);
  double filterCycles =
      vectors * (1 + (kCyclesPerTap * static_cast<double>(taps) /
                      static_cast<double>(columns)));
  double perChannel = sumOverStripes(patches, s.taskRows, [&](int64_t rows) {
    return rows == 0
               ? 0
               : filterCycles + sumOverStripes(rows, s.rows, getStepCycles);
  });
  // The sums are transformed in two passes, and the tail makes a third.
  auto stored =
      static_cast<double>(patches * sizes[0] * (columns + (2 * sizes[1])));
  return getImageCycles() +
         (panels * perChannel * static_cast<double>(products * channels)) +
         (panels * vectors * stored * kCyclesPerTransformedVector);
}

/// A contraction runs near its peak unless it has too few filters to reuse a
/// broadcast, and skips the taps that meet padding.
double WinogradPlan::getDirectCycles() const {
  int64_t vectors = llvm::divideCeilSigned(filters, s.lanes);
  auto terms = static_cast<double>(channels * vectors);
  for (int64_t loop : conv.pixelLoops) {
    if (loop < s.rowLoop)
      continue;
    int64_t taps = 1;
    for (const Slide &slide : conv.slides)
      taps = slide.resultLoop == loop ? slide.taps : taps;
    int64_t steps = guessPixels(conv, loop) * taps;
    if (const Bound *bound = conv.nest.findBound(loop)) {
      steps = 0;
      for (int64_t tap : llvm::seq(taps)) {
        auto countBefore = [&](int64_t limit) {
          return std::clamp<int64_t>(
              llvm::divideCeilSigned(limit - bound->start - tap,
                                     bound->steps[loop]),
              0, guessPixels(conv, loop));
        };
        steps += countBefore(bound->size) - countBefore(0);
      }
    }
    terms *= static_cast<double>(steps);
  }
  return terms / static_cast<double>(std::min(target.multiplyAddPorts,
                                              vectors * target.loadPorts));
}

static std::optional<Schedule> choosePatches(const Convolution &conv,
                                             const Target &target) {
  std::optional<Schedule> best;
  double least = 1 - kLeastWinogradShare;
  const auto &[down, across] = conv.slides;
  for (int64_t height = 1; height <= down.getLongestPatch(); ++height) {
    for (int64_t width = 2; width <= across.getLongestPatch(); ++width) {
      double limit = least * (best ? 1 - kLeastLongerPatchShare : 1);
      for (int64_t vectors = 1; vectors <= kMaxFilterVectors; ++vectors) {
        WinogradPlan plan(conv, {height, width}, vectors, target);
        if (!plan.fitsL1())
          break;
        double cycles = plan.getCycles();
        double direct = plan.getDirectCycles();
        if (direct - cycles < kLeastWinogradCycles || cycles >= limit * direct)
          continue;
        least = limit = cycles / direct;
        best = plan.s;
      }
    }
  }
  return best;
}

/// Rewrites `fused` with its channels as the outermost reduction loop. Packing
/// then puts the taps of each channel together, which is how they are read.
static LogicalResult putChannelsFirst(FusedOp fused, const Convolution &conv) {
  Nest nest = conv.nest;
  SmallVector<int64_t> order = nest.getResultLoops();
  order.push_back(conv.channelLoop);
  for (const Slide &slide : conv.slides)
    if (slide.tapLoop >= 0)
      order.push_back(slide.tapLoop);
  nest.reorder(order);

  Operation *yield = fused.getBody()->getTerminator();
  OpBuilder b(yield);
  SmallVector<Value> old = yield->getOperands();
  // A result that goes into a concatenation still does.
  if (auto insert = old.front().getDefiningOp<tensor::InsertSliceOp>();
      insert && old.size() == 1) {
    old.front() = View::of(insert.getSource()).source;
    b.setInsertionPointAfterValue(old.front());
  }
  SmallVector<Value> results = writeNest(b, nest.anchor->getLoc(), nest);
  bool fits = ValueRange(results).getTypes() == ValueRange(old).getTypes();
  if (fits)
    for (auto [before, after] : llvm::zip_equal(old, results))
      before.replaceAllUsesWith(after);
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*fused.getBody())))
    if (isOpTriviallyDead(&op))
      op.erase();
  return success(fits);
}

static void scheduleWinograd(FusedOp fused, const Target &target) {
  std::optional<Nest> nest = Nest::ofKernel(*fused.getBody());
  if (!nest || !nest->init || llvm::any_of(nest->loops, [](const Loop &loop) {
        return loop.extent == 0;
      }))
    return;
  std::optional<Convolution> conv =
      Convolution::of(*nest, nest->getInnermostLoop());
  if (!conv || !canPackWeight(conv->nest, conv->filter, conv->filterLoop))
    return;
  std::optional<Schedule> s = choosePatches(*conv, target);
  if (s && succeeded(putChannelsFirst(fused, *conv)))
    fused.setScheduleAttr(s->build(fused.getContext()));
}

namespace {
struct ScheduleWinogradPass
    : ingot::impl::ScheduleWinogradPassBase<ScheduleWinogradPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->isGpu() || target->isRISCV())
      return;
    getOperation().walk([&](FusedOp fused) {
      if (!fused.getSchedule())
        scheduleWinograd(fused, *target);
    });
  }
};
} // namespace
