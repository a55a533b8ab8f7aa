//===- TileContraction.cpp - Matmuls, convolutions and windows ------------===//
//
// All are a block of accumulators, some rows by some vectors, that the
// reduction loops update in registers before the tail runs on it. Activations
// are read where they are.
//
//===----------------------------------------------------------------------===//

#include "DeferredTail.h"
#include "DotProducts.h"
#include "Lowerings.h"
#include "PaddedWindows.h"
#include "Prefetch.h"
#include "ingot/Schedule/Legality.h"
#include "ingot/Schedule/VectorDemand.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// Even one vector fills half of the pipeline with this many sets of
/// accumulators.
static constexpr int64_t kMaxInterleave = 4;

/// So few rows use weights faster than memory brings them, however early they
/// are asked for.
static constexpr int64_t kRowsAtBandwidth = 3;

namespace {
class ContractionTiler {
public:
  ContractionTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule)
      : b(b), nest(nest), schedule(schedule), columns(schedule.getVectorLoop()),
        rows(schedule.getRowLoop()),
        width(schedule.getLanes() * schedule.getVectors()),
        vectors{columns, schedule.getLanes(), schedule.getVectors()},
        isScalable(b.isScalable(schedule.getLanes())),
        reads(nest.head.getAccesses()), panelDepths(reads.size()) {}

  void build();

private:
  Access getPanel(size_t index, const Tile &tile) const;
  void readPackedWeights();
  void packOperands(const Tile &task);
  void hideMemory(const Tile &tile, VectorPlan &steps,
                  SmallVectorImpl<Access> &inputs);
  void spanPanels(Tile &box, VectorPlan &steps, SmallVectorImpl<Access> &inputs,
                  Access &sums) const;
  void addSteps(Tile box, VectorPlan steps, SmallVector<Access> inputs,
                Access sums);
  void buildRegisterTile(const Tile &panel, const Tile &tile,
                         const std::optional<DeferredTail> &deferred);
  void buildStripe(const Tile &stripe);
  void buildTail(const Tile &tile, VectorPlan plan, const Access &sums);

  KernelBuilder &b;
  const Nest &nest;
  ScheduleAttr schedule;
  int64_t columns;
  int64_t rows;
  int64_t width;
  VectorPlan vectors;
  bool isScalable;
  /// The reads of the head. One that is in panels has the strides within a
  /// panel.
  SmallVector<Access> reads;
  /// For each read that is in panels, the elements that one column has.
  SmallVector<std::optional<Extent>> panelDepths;
  /// The column at which the first panel starts.
  Offset firstPanel;
  /// The scratch in which sums wait for their tail. Tiles of all sizes share
  /// it.
  Value parking;
};
} // namespace

/// Returns how `tile` makes the read `index`, which depends on its panel.
Access ContractionTiler::getPanel(size_t index, const Tile &tile) const {
  Access read = reads[index];
  if (const std::optional<Extent> &depth = panelDepths[index]) {
    Offset before = tile[columns].start;
    before += firstPanel * -1;
    // The stride of 1 has counted one element of each earlier column.
    read.offset += before * *depth;
    read.offset += before * -1;
  }
  return read;
}

void ContractionTiler::readPackedWeights() {
  for (auto [read, depth] : llvm::zip_equal(reads, panelDepths)) {
    auto type =
        read.source ? cast<RankedTensorType>(read.source.getType()) : nullptr;
    if (!type || !type.getEncoding())
      continue;
    // Zeros fill the last group of each run of the innermost rows.
    int64_t count = type.getShape().back();
    int64_t group = schedule.getGroup();
    int64_t run = group > 1 ? type.getShape().end()[-2] : 1;
    auto countRows = [&](int64_t elements) -> int64_t {
      int64_t whole = elements / count;
      return (whole / run * llvm::alignTo(run, group)) + (whole % run);
    };
    for (auto [loop, stride] : llvm::enumerate(read.strides))
      if (std::cmp_not_equal(loop, columns))
        stride = countRows(stride.getFactor()) * getPanelWidth(schedule);
    depth = countRows(type.getNumElements());
  }
}

/// Copies the columns of `task` into scratch, in the panels that a weight has.
void ContractionTiler::packOperands(const Tile &task) {
  for (auto [index, read] : llvm::enumerate(reads)) {
    if (!read.source || !read.variesAlong(columns) || panelDepths[index])
      continue;
    SmallVector<Axis> axes;
    SmallVector<int64_t> loops{columns};
    Extent depth = 1;
    for (int64_t loop : nest.getLoops(Role::Reduction)) {
      if (!read.variesAlong(loop))
        continue;
      axes.push_back({loop, nest.loops[loop].extent});
      loops.push_back(loop);
      depth = depth * axes.back().size;
    }
    Type element = getElementTypeOrSelf(read.source);
    axes.push_back({columns, llvm::alignTo(schedule.getTaskColumns(), width)});
    Value scratch = b.addScratch(task, element, axes).source;
    axes.back().size = width;

    Access original = std::exchange(read, task.place(scratch, axes));
    panelDepths[index] = depth;
    firstPanel = task[columns].start;
    b.forEachPanel(task.only(loops), vectors, [&](const Tile &panel) {
      b.addPack(panel, vectors, width, original, getPanel(index, panel));
    });
  }
}

void ContractionTiler::buildTail(const Tile &tile, VectorPlan plan,
                                 const Access &sums) {
  auto getSum = [](ValueRange elements) { return elements[0]; };
  int64_t height = rows < 0 ? 1 : tile[rows].extent.getFactor();
  int64_t group = VectorDemand::ofHead(nest, columns).getGroupSize(plan.lanes);
  if (!isScalable || VectorDemand::ofTail(nest, columns)
                         .fits(plan.lanes, (height - 1) * group, b.getTarget()))
    return b.addTail(nest, tile, plan, /*isRegisterTile=*/true, sums, getSum);

  // The tail would spill beside the other rows, so those wait in memory.
  SmallVector<Axis> axes{{columns, width}};
  if (rows >= 0)
    axes.insert(axes.begin(), {rows, schedule.getRows()});
  if (!parking)
    parking = b.addScratch(tile, nest.init.getType(), axes).source;
  Access parked = tile.place(parking, axes);
  b.addGeneric(
      tile.only(nest.getResultLoops()), plan, sums, parked,
      [](ValueRange elements) { return SmallVector<Value>{elements[0]}; });
  b.addTail(nest, tile, plan, /*isRegisterTile=*/false, parked, getSum);
}

/// Keeps `tile` from waiting for packed weights among its `inputs`.
void ContractionTiler::hideMemory(const Tile &tile, VectorPlan &steps,
                                  SmallVectorImpl<Access> &inputs) {
  const Access *weights = llvm::find_if(inputs, [](const Access &input) {
    auto type = input.source
                    ? dyn_cast<RankedTensorType>(input.source.getType())
                    : nullptr;
    return type && type.getEncoding();
  });
  if (weights == inputs.end())
    return;
  steps.spread = rows < 0 || tile[rows].extent.getFactor() <= kRowsAtBandwidth;
  steps.prefetch = !steps.spread;
  if (steps.prefetch)
    inputs.push_back(getWeightsAhead(b, nest, schedule, tile, *weights));
}

/// Splits the columns of a `box` that is wider than a panel into those of one
/// panel, and a new loop over panels, which is unrolled like the rows.
void ContractionTiler::spanPanels(Tile &box, VectorPlan &steps,
                                  SmallVectorImpl<Access> &inputs,
                                  Access &sums) const {
  int64_t panelWidth = getPanelWidth(schedule);
  int64_t panels = box[columns].extent.getFactor() / panelWidth;
  if (panels < 2)
    return;
  SmallVector<int64_t> reductions = nest.getLoops(Role::Reduction);
  int64_t loop = reductions.front();
  for (int64_t &reduction : reductions)
    ++reduction;
  box = box.narrow(columns, 0, panelWidth)
            .withReduction(loop, panels)
            .reducing(reductions);
  steps.vectors = panelWidth / steps.lanes;

  auto addStride = [&](Access &access, const Extent &column) {
    access.strides.insert(access.strides.begin() + loop, column * panelWidth);
  };
  for (auto [index, input] : llvm::enumerate(inputs))
    addStride(input, index < reads.size() && panelDepths[index]
                         ? *panelDepths[index]
                         : input.strides[columns]);
  addStride(sums, 1);
}

void ContractionTiler::addSteps(Tile box, VectorPlan steps,
                                SmallVector<Access> inputs, Access sums) {
  if (steps.group > 1)
    return addDotProducts(b, nest, box, steps, inputs, sums);
  spanPanels(box, steps, inputs, sums);
  b.addGeneric(box, steps, inputs, sums, [&](ValueRange elements) {
    IRMapping mapping;
    mapping.map(nest.headArgument, elements.back());
    return nest.head.build(b, elements.take_front(reads.size()),
                           nest.headResult, mapping);
  });
}

/// `tile` is all of `panel`, or one strip of it.
void ContractionTiler::buildRegisterTile(
    const Tile &panel, const Tile &tile,
    const std::optional<DeferredTail> &deferred) {
  if (schedule.getPrefetch() && rows >= 0)
    prefetchTail(b, nest, schedule, tile);
  int64_t lanes = schedule.getLanes();
  std::optional<int64_t> count = tile[columns].extent.getStatic();
  int64_t room = count ? llvm::alignTo(*count, lanes) : width;
  if (room > getPanelWidth(schedule))
    room = llvm::alignTo(room, getPanelWidth(schedule));
  SmallVector<Axis> axes{{columns, room}};
  if (rows >= 0)
    axes.insert(axes.begin(), {rows, tile[rows].extent});
  Access sums = b.addRegisters(tile, nest.init.getType(), axes);
  Tile padded = isScalable ? tile : tile.narrow(columns, 0, room);
  VectorPlan plan{columns, lanes, room / lanes};
  b.addFill(padded.only(nest.getResultLoops()), plan, sums, nest.init);

  // Panels are padded to whole vectors, which keeps masks out of the inner
  // loop.
  SmallVector<Access> inputs;
  bool isPadded = nest.head.isHarmless();
  for (auto [index, read] : llvm::enumerate(reads)) {
    inputs.push_back(getPanel(index, panel));
    isPadded &=
        panelDepths[index] || !read.source || !read.variesAlong(columns);
  }
  VectorPlan steps{columns, lanes, count || isPadded ? room / lanes : 1,
                   schedule.getUnroll()};
  if (std::optional<Combiner> combiner = nest.getCombiner()) {
    // A tile that is smaller than the scheduled one has too few accumulators to
    // hide their latency, so it keeps several sets. A group of registers
    // hides it by itself.
    int64_t accumulators =
        (rows < 0 ? 1 : tile[rows].extent.getFactor()) * steps.vectors;
    if (schedule.getKind() == KernelKind::Contraction && !isScalable)
      steps.interleave = std::min<int64_t>(
          llvm::bit_floor<uint64_t>(schedule.getRows() * schedule.getVectors() /
                                    accumulators),
          kMaxInterleave);
    steps.unroll = llvm::alignTo(steps.unroll, steps.interleave);
    // Blocks spill the tile, which a contraction of unknown depth cannot
    // afford.
    steps.blocksSums =
        combiner->isFloatSum() && (schedule.getKind() == KernelKind::Window ||
                                   nest.loops.back().extent.isStatic());
  }
  steps.group = schedule.getGroup();
  if (schedule.getPrefetch())
    hideMemory(tile, steps, inputs);
  for (const Tile &box : skipPaddedRows(nest, rows, isPadded ? padded : tile))
    addSteps(box, steps, inputs, sums);

  plan.vectors = count ? llvm::divideCeilSigned(*count, lanes) : 1;
  if (deferred)
    return deferred->park(tile, plan, sums);
  buildTail(tile, plan, sums);
}

void ContractionTiler::buildStripe(const Tile &stripe) {
  auto deferred = DeferredTail::of(b, nest, schedule, stripe);
  b.forEachPanel(stripe, vectors, [&](const Tile &panel) {
    b.forEachStrip(panel, vectors, [&](const Tile &tile) {
      buildRegisterTile(panel, tile, deferred);
    });
  });
  if (deferred)
    deferred->finish();
}

void ContractionTiler::build() {
  readPackedWeights();
  SmallVector<Cut> cuts = getTaskCuts(nest, schedule);
  auto changesColumns = [&](Cut cut) {
    return cut.loop >= 0 && llvm::any_of(reads, [&](const Access &read) {
             return read.variesAlong(columns) && read.variesAlong(cut.loop);
           });
  };
  if (schedule.getByColumns()) {
    SmallVector<Cut> outer = llvm::filter_to_vector(cuts, changesColumns);
    llvm::erase_if(cuts, changesColumns);
    cuts.insert(cuts.begin(), outer.begin(), outer.end());
  }

  // Two multiply-adds start in a cycle, if each needs less than a load. Dot
  // products go about twice as fast.
  double cycles = (schedule.getKind() == KernelKind::Contraction ? 0.5 : 1.0) /
                  static_cast<double>(schedule.getLanes() *
                                      (schedule.getGroup() > 1 ? 2 : 1));
  b.forEachTask(Tile(nest), cuts, cycles, [&](const Tile &task) {
    if (schedule.getPack())
      packOperands(task);
    forEachRowTile(b, nest, skipPaddedSteps(b, nest, rows, task),
                   {rows, schedule.getRows()},
                   [&](const Tile &stripe) { buildStripe(stripe); });
  });
}

void ingot::tileContraction(KernelBuilder &b, const Nest &nest,
                            ScheduleAttr schedule) {
  ContractionTiler(b, nest, schedule).build();
}
