//===- GpuAttention.cpp - The GPU schedule for attention ------------------===//
//
// A block takes `task_rows` queries and `task_columns` features, and `unroll`
// keys in a step. A thread has the results of `rows` queries, in `vectors` runs
// of `lanes` features. Where four threads cover the features, they are a quad
// of `mma.sync`.
//
//===----------------------------------------------------------------------===//

#include "GpuSchedules.h"
#include "ingot/Schedule/AttentionTiles.h"
#include "ingot/Schedule/BlockTile.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// The most bytes that a thread holds of a tile on its way to shared memory,
/// and of its results unless `mma.sync` forms them: 32 registers each.
static constexpr int64_t kAttentionRegisterBytes = 128;

/// The most registers' worth of a query or a value that a block takes at a
/// time.
static constexpr int64_t kAttentionRowWords = 128;

/// What most heads have, as a guess for a dynamic depth or number of features.
static constexpr int64_t kUsualHeadSize = 64;

/// The rows of an `mma.sync`'s result that one thread has a part of.
static constexpr int64_t kMmaThreadRows = kMmaSide / kMmaRowThreads;

namespace {
struct QueryTile {
  int64_t threads;
  int64_t team;
  int64_t rows;
  /// The most keys of a step.
  int64_t keys;
};
} // namespace

/// A larger tile loads less for each multiply-add, and a smaller one makes more
/// blocks. With no more than 128 threads, each may have 255 registers.
static constexpr QueryTile kScalarQueryTiles[] = {{128, 8, 4, 32},
                                                  {128, 16, 4, 64},
                                                  {128, 16, 2, 64},
                                                  {128, 32, 2, 128},
                                                  {128, 32, 1, 128}};
static constexpr QueryTile kMmaQueryTiles[] = {
    {128, kMmaColumnThreads, kMmaThreadRows, 64},
    {64, kMmaColumnThreads, kMmaThreadRows, 64}};

static const Extent &getExtentOfRole(const Nest &nest, Role role) {
  return nest.loops[nest.getLoops(role).front()].extent;
}

/// Returns how much of the depth or the features a block would like to hold.
static int64_t getHeadSize(const Nest &nest, Role role) {
  return std::clamp<int64_t>(
      getExtentOfRole(nest, role).getStatic().value_or(kUsualHeadSize), 1,
      kAttentionRowWords * 32 /
          nest.headResult.getType().getIntOrFloatBitWidth());
}

/// Returns the type of all three operands if `mma.sync` takes it, or null.
static Type getMmaAttentionType(const Nest &nest, const Target &target) {
  Type type = getElementTypeOrSelf(nest.operands.front().source);
  bool suits = target.hasMma && (type.isF16() || type.isBF16()) &&
               llvm::all_of(nest.operands, [&](const Access &operand) {
                 return getElementTypeOrSelf(operand.source) == type;
               });
  return suits ? type : nullptr;
}

LogicalResult AttentionTiles::fitDepth(const Nest &nest, const Target &target) {
  // With an even number of accesses, a padded row has an odd number.
  int64_t unit = 2 * getLanes();
  depth = llvm::divideCeilSigned(getHeadSize(nest, Role::Depth), unit) * unit;
  while (depth > 0 &&
         (getQuerySize() + getStreamSize() + getWeightSize()) * getBytes() >
             target.sharedBytes)
    depth -= unit;
  return success(depth > 0);
}

bool AttentionTiles::holdsWholeDepth(const Nest &nest) const {
  const Extent &whole = getExtentOfRole(nest, Role::Depth);
  return whole.isStatic() && whole.getFactor() <= depth;
}

std::optional<AttentionTiles> AttentionTiles::of(const Nest &nest,
                                                 ScheduleAttr schedule,
                                                 const Target &target) {
  if (!isa_and_present<AttentionOp>(nest.anchor) ||
      schedule.getRowLoop() != nest.getLoops(Role::Query).front() ||
      schedule.getVectorLoop() != nest.getLoops(Role::Feature).front())
    return std::nullopt;
  int64_t width = schedule.getLanes() * schedule.getVectors();
  int64_t team = schedule.getTaskColumns() / width;
  AttentionTiles tiles{schedule.getTaskRows(),    schedule.getUnroll(),
                       schedule.getTaskColumns(), team,
                       schedule.getRows(),        schedule.getLanes(),
                       nest.headResult.getType()};
  if (Type type = getMmaAttentionType(nest, target);
      type && team == kMmaColumnThreads && tiles.rows == kMmaThreadRows &&
      tiles.featureLanes == kMmaLanes && tiles.keys % kMmaSide == 0 &&
      tiles.features % kMmaSide == 0)
    tiles.element = type;
  if (!llvm::isPowerOf2_64(team) || team > target.subgroupSize ||
      team * width != tiles.features ||
      schedule.getThreads() % target.subgroupSize != 0 ||
      schedule.getThreads() / team * tiles.rows != tiles.queries ||
      tiles.keys % std::max(team, tiles.getLanes()) != 0 ||
      failed(tiles.fitDepth(nest, target)))
    return std::nullopt;
  return tiles;
}

/// Returns the tiles of `element`s for `tile`, unless registers or shared
/// memory cannot hold them.
static std::optional<AttentionTiles>
chooseAttentionTiles(const Nest &nest, QueryTile tile, Type element,
                     const Target &target) {
  AttentionTiles tiles{tile.threads / tile.team * tile.rows,
                       tile.keys,
                       0,
                       tile.team,
                       tile.rows,
                       kMmaLanes,
                       element};
  int64_t unit = tiles.usesMma() ? kMmaSide : tile.team;
  tiles.features =
      llvm::divideCeilSigned(getHeadSize(nest, Role::Feature), unit) * unit;
  if (!tiles.usesMma()) {
    tiles.featureLanes = std::gcd(tiles.getThreadFeatures(), tiles.getLanes());
    if (tile.rows * tiles.getThreadFeatures() * tiles.getBytes() >
        kAttentionRegisterBytes)
      return std::nullopt;
  }

  // A narrow element counts double, as `mma.sync` has more sums to hold.
  auto isTooLarge = [&] {
    return failed(tiles.fitDepth(nest, target)) ||
           tiles.depth < getHeadSize(nest, Role::Depth) ||
           tiles.keys * std::max(tiles.depth, tiles.features) *
                   std::max<int64_t>(tiles.getBytes(), 4) >
               tile.threads * kAttentionRegisterBytes;
  };
  int64_t keys = getExtentOfRole(nest, Role::Key).estimate();
  while (tiles.keys > unit && (isTooLarge() || tiles.keys >= 2 * keys))
    tiles.keys /= 2;
  return isTooLarge() ? std::nullopt : std::optional(tiles);
}

Schedule ingot::scheduleGpuAttention(const Nest &nest, const Target &target) {
  int64_t queries = getExtentOfRole(nest, Role::Query).estimate();
  // A dynamic batch is often one.
  int64_t heads =
      product(nest.getExtents(nest.getLoops(Role::Parallel))).getFactor();
  Type narrow = getMmaAttentionType(nest, target);
  Schedule s;
  for (QueryTile tile : narrow ? ArrayRef<QueryTile>(kMmaQueryTiles)
                               : ArrayRef<QueryTile>(kScalarQueryTiles)) {
    std::optional<AttentionTiles> tiles = chooseAttentionTiles(
        nest, tile, narrow ? narrow : nest.headResult.getType(), target);
    if (!tiles)
      continue;
    s = {KernelKind::Attention, nest.getLoops(Role::Feature).front()};
    s.lanes = tiles->featureLanes;
    s.vectors = tiles->getThreadFeatures() / s.lanes;
    s.rowLoop = nest.getLoops(Role::Query).front();
    s.rows = tile.rows;
    s.unroll = tiles->keys;
    s.taskRows = tiles->queries;
    s.taskColumns = tiles->features;
    s.threads = tile.threads;
    if (s.taskRows < 2 * queries &&
        heads * llvm::divideCeilSigned(queries, s.taskRows) >= kMultiprocessors)
      break;
  }
  return s;
}
