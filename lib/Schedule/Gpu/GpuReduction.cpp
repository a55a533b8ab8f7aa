//===- GpuReduction.cpp - GPU schedules for reductions --------------------===//
//
// A reduction whose operands are each reused by several results is a
// contraction. Its tile is the one that a model of a multiprocessor finds
// fastest. Other reductions are rows or windows.
//
//===----------------------------------------------------------------------===//

#include "GpuSchedules.h"
#include "ingot/Schedule/BlockTile.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;

/// What a multiprocessor has.
static constexpr double kIssuePorts = 4;
static constexpr double kWarpThreads = 32;
static constexpr double kRegisterFileWords = 65536;
static constexpr double kSharedCapacityBytes = 160 * 1024;
static constexpr double kMostThreadRegisters = 232;

/// The addresses of a step's loads are all worked out at once, and more than
/// these would spill.
static constexpr int64_t kMostStepRegisters = 48;

/// What a multiprocessor does in a cycle.
static constexpr double kSharedBytesPerCycle = 128;
static constexpr double kL2BytesPerCycle = 32;
static constexpr double kMmaTermsPerCycle = 1300;

/// The least that a load fetches, and how many cycles one and a barrier take.
static constexpr double kSectorBytes = 32;
static constexpr double kLoadLatency = 700;
static constexpr double kBarrierLatency = 80;

/// A tile of `m` by `n` does `m * n / (m + n)` multiply-adds for each element
/// that it loads. A product that outlasts a launch keeps that above a floor,
/// where tiles of such a size occupy about a quarter of the device. This trades
/// latency on the largest devices for traffic on all.
static constexpr int64_t kLeastReuse = 40;
static constexpr double kTermsOfALaunch = 1e8;
static constexpr double kResultsToKeepReuse = 32 * 128 * 64;

/// Below these, most of a block would idle, and a thread for each result wins.
static constexpr double kFewestBatchedColumns = 8;
static constexpr double kFewestBatchedTerms = 2048;

namespace {
struct ProductSizes {
  double batch, rows, columns, depth;
};
} // namespace

static double estimateRegisters(const BlockTile &tile) {
  constexpr int64_t kAddressRegisters = 24;
  int64_t sums = tile.getThreadSums() * (tile.blocksSums ? 2 : 1);
  int64_t operands = 2 * (tile.threadRows + tile.threadColumns);
  if (tile.usesMma)
    operands = 2 * tile.threadRows + tile.threadColumns;
  else if (tile.slices > 1)
    operands *= 2;
  // The operands of an only step may all be loaded before one is used.
  else if (tile.buffers == 1)
    operands = tile.step * (tile.threadRows + tile.threadColumns);
  int64_t words = (sums + operands) * tile.sumBytes / 4;
  return static_cast<double>(words + (tile.stepsAhead * tile.stepRegisters) +
                             kAddressRegisters);
}

/// Returns the bytes that one step of a factor takes from L2.
static double countStepBytes(const Factor &factor, double outer, double step) {
  double line = (factor.liesAlongDepth ? step : outer) *
                static_cast<double>(factor.elementBytes);
  return (factor.liesAlongDepth ? outer : step) * std::max(line, kSectorBytes);
}

/// Returns the cycles for which one step of a block occupies the busiest unit.
static double getBusyCycles(const BlockTile &tile, const Contraction &c,
                            const ProductSizes &sizes) {
  constexpr double kInstructionsPerStagedRegister = 2;
  constexpr double kInstructionsPerStep = 16;
  auto real = [](int64_t n) { return static_cast<double>(n); };
  double warps = real(tile.threads) / kWarpThreads;
  double terms = real(tile.step / tile.slices);
  double step = real(tile.step);
  auto countLoads = [&](const SharedLayout &layout, int64_t lines) {
    int64_t lanes = layout.linesAlongDepth
                        ? tile.sliceTerms
                        : std::min(lines, 16 / tile.stagedBytes);
    return terms * real(lines) / real(lanes);
  };

  // Threads that read the same 16 bytes halve the time of a subgroup's load.
  double loads = countLoads(tile.left, tile.threadRows) +
                 countLoads(tile.right, tile.threadColumns);
  double shared = 2 * warps * loads;
  // Integers and f64 have half of the units.
  double arithmetic = terms * real(tile.getThreadSums()) *
                      (c.sumType.isF32() ? 1 : 2) * warps / kIssuePorts;
  if (tile.usesMma) {
    loads = terms *
            real((tile.threadRows * kMmaRowThreads) +
                 (tile.threadColumns * kMmaColumnThreads)) /
            (kMmaSide * kMmaSide);
    shared = 4 * warps * loads;
    arithmetic = real(tile.rows * tile.columns) * step / kMmaTermsPerCycle;
  }
  // What is staged passes through the same port as it is loaded and stored.
  shared += 2 * real((tile.rows + tile.columns) * tile.stagedBytes) * step /
            kSharedBytesPerCycle;
  double others = loads + kInstructionsPerStep +
                  (kInstructionsPerStagedRegister * real(tile.stepRegisters));
  double bytes =
      countStepBytes(c.left, std::min(real(tile.rows), sizes.rows), step) +
      countStepBytes(c.right, std::min(real(tile.columns), sizes.columns),
                     step);
  // The units overlap, but never perfectly.
  std::array units{arithmetic + (others * warps / kIssuePorts), shared,
                   bytes / kL2BytesPerCycle};
  return (0.8 * *llvm::max_element(units)) +
         (0.2 * (units[0] + units[1] + units[2]));
}

/// Returns the cycles that a block spends on its addresses, and on bringing its
/// slices' sums together.
static double getFixedCycles(const BlockTile &tile) {
  constexpr double kSetupInstructions = 120;
  double warps = static_cast<double>(tile.threads) / kWarpThreads;
  double shuffles =
      std::log2(std::max(
          kWarpThreads / static_cast<double>(tile.getSliceThreads()), 1.0)) *
      static_cast<double>(tile.getThreadSums());
  auto exchanged = static_cast<double>(tile.copies * tile.rows * tile.columns *
                                       tile.sumBytes);
  return (warps * kSetupInstructions / kIssuePorts) + (2 * warps * shuffles) +
         (2 * exchanged / kSharedBytesPerCycle);
}

static double estimateTileCycles(const BlockTile &tile, const Contraction &c,
                                 const ProductSizes &sizes) {
  auto cover = [](double size, int64_t part) {
    return std::ceil(size / static_cast<double>(part));
  };
  auto threads = static_cast<double>(tile.threads);
  double blocks = cover(sizes.batch * cover(sizes.rows, tile.rows) *
                            cover(sizes.columns, tile.columns),
                        kMultiprocessors);
  double resident = std::floor(std::min(
      {blocks, kRegisterFileWords / (estimateRegisters(tile) * threads),
       kSharedCapacityBytes / static_cast<double>(tile.sharedBytes)}));
  // A port with few subgroups to choose from waits on their dependences.
  double perPort = resident * threads / kWarpThreads / kIssuePorts;
  double busy = getBusyCycles(tile, c, sizes) * resident *
                std::max(1 + (0.4 / perPort), 1.4 / perPort);
  double step = std::max(busy + (kBarrierLatency / resident),
                         kLoadLatency / static_cast<double>(tile.stepsAhead));
  return blocks / resident *
         (kLoadLatency + (cover(sizes.depth, tile.step) * step) +
          (resident * getFixedCycles(tile)));
}

static SmallVector<BlockTile, 0> listBlockTiles(const Contraction &c) {
  struct ThreadTile {
    int64_t rows, columns;
    bool usesMma;
  };
  static constexpr ThreadTile kThreadTiles[] = {
      {2, 4, false}, {4, 4, false}, {8, 4, false}, {8, 8, false}, {2, 4, true},
      {2, 8, true},  {4, 8, true},  {8, 8, true},  {8, 16, true}};
  constexpr int64_t kLargestSide = 128;
  constexpr int64_t kDeepestStep = 512;
  // A deeper step would meet in over two banks as it is turned.
  constexpr int64_t kDeepestTurnedStep = 16;

  SmallVector<BlockTile, 0> tiles;
  for (auto [height, width, usesMma] : kThreadTiles)
    for (int64_t rows = height; rows <= kLargestSide; rows *= 2)
      for (int64_t columns = width; columns <= kLargestSide; columns *= 2)
        for (int64_t threads : {128, 256})
          for (int64_t step = 8; step <= kDeepestStep; step *= 2) {
            BlockTile tile{rows,  columns, step,   height,
                           width, threads, usesMma};
            if (usesMma ? c.multipliesHalves()
                        : tile.getSliceThreads() < threads ||
                              step <= kDeepestTurnedStep)
              tiles.push_back(tile);
          }
  return tiles;
}

static std::optional<BlockTile> chooseBlockTile(const Nest &nest,
                                                const Contraction &c,
                                                const ProductSizes &sizes,
                                                const Target &target) {
  bool hasStaticRows = product(nest.getExtents(c.left.outer)).isStatic();
  double results = sizes.batch * sizes.rows * sizes.columns;
  bool keepsReuse = hasStaticRows && c.sumType.isF32() &&
                    !(c.multipliesHalves() && target.hasMma) &&
                    results >= kResultsToKeepReuse &&
                    results * sizes.depth >= kTermsOfALaunch &&
                    std::min(sizes.rows, sizes.columns) >= 4 * kLeastReuse;

  // A weight will lie along its columns, but a tile must not depend on that.
  Contraction packed = c;
  for (const Element &read : c.right.formula.reads)
    if (canPackWeight(nest, read.access, c.right.outer.back()))
      packed.right.liesAlongDepth = false;

  std::optional<BlockTile> best;
  double least = 0;
  for (BlockTile &tile : listBlockTiles(c)) {
    if (failed(tile.plan(nest, c, target)) ||
        failed(tile.plan(nest, packed, target)) ||
        estimateRegisters(tile) > kMostThreadRegisters ||
        tile.stepRegisters > kMostStepRegisters)
      continue;
    if (keepsReuse &&
        (tile.rows * tile.columns < kLeastReuse * (tile.rows + tile.columns) ||
         tile.threadColumns < 8))
      continue;
    double cycles = estimateTileCycles(tile, packed, sizes);
    // Rows of unknown number may be one token, a prompt or a batch of prompts,
    // and each is slowed by some factor.
    if (!hasStaticRows)
      for (double rows : {1.0, 8 * sizes.rows})
        cycles *= estimateTileCycles(
            tile, packed, {sizes.batch, rows, sizes.columns, sizes.depth});
    if (!best || cycles < least) {
      best = tile;
      least = cycles;
    }
  }
  return best;
}

static std::optional<Schedule> scheduleGpuContraction(const Nest &nest,
                                                      const Target &target) {
  int64_t columns = nest.getInnermostLoop();
  std::optional<Contraction> c = Contraction::of(nest, columns);
  if (!c)
    return std::nullopt;
  auto measure = [&](ArrayRef<int64_t> loops) {
    return static_cast<double>(product(nest.getExtents(loops)).estimate());
  };
  ProductSizes sizes{measure(c->batch), measure(c->left.outer),
                     measure(c->right.outer), measure(c->depth)};
  if (std::min({sizes.rows, sizes.columns, sizes.depth}) < 2 || sizes.batch < 1)
    return std::nullopt;
  if (sizes.batch > 1 &&
      (sizes.columns < kFewestBatchedColumns ||
       sizes.rows * sizes.columns * sizes.depth < kFewestBatchedTerms))
    return std::nullopt;

  std::optional<BlockTile> tile = chooseBlockTile(nest, *c, sizes, target);
  if (!tile)
    return std::nullopt;
  Schedule s{KernelKind::Contraction, columns};
  s.lanes = tile->usesMma ? kMmaLanes : 16 / tile->sumBytes;
  s.vectors = tile->threadColumns / s.lanes;
  s.rowLoop = c->left.outer.back();
  s.rows = tile->threadRows;
  s.unroll = tile->step;
  s.taskRows = tile->rows;
  s.taskColumns = tile->columns;
  s.threads = tile->threads;
  return s;
}

Schedule ingot::scheduleGpuReduction(const Nest &nest, const Target &target) {
  if (std::optional<Schedule> tiles = scheduleGpuContraction(nest, target))
    return *tiles;
  if (std::optional<Schedule> rows = scheduleGpuReducedRows(nest))
    return *rows;
  return scheduleGpuWindow(nest, target);
}
