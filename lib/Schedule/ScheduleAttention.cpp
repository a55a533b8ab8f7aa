//===- ScheduleAttention.cpp - Attention ----------------------------------===//

#include "RegisterTile.h"
#include "Schedules.h"
#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;

/// A block of probabilities is read once for each tile of features. It takes
/// this share of L1, which leaves room for its values however their rows
/// collide.
static constexpr int64_t kProbabilityShareOfL1 = 4;

/// Each block loads and stores the results' sums. It has this many keys to pay
/// for that, even if they take more than that share.
static constexpr int64_t kLeastKeysInBlock = 64;

Schedule ingot::scheduleAttention(const Nest &nest, const Target &target) {
  auto getExtent = [&](Role role) {
    return nest.loops[nest.getLoops(role).front()].extent;
  };
  int64_t scoreBytes = getElementBytes(nest.headResult.getType());

  // Queries lie along the lanes in both products, so the softmax needs no
  // horizontal step, and keys and values are broadcast from where they are.
  Schedule s{KernelKind::Attention, nest.getLoops(Role::Query).front()};
  s.lanes = chooseLanes(nest, s.vectorLoop, target);
  if (!target.scalable)
    s.lanes = std::clamp<int64_t>(target.vectorBytes / scoreBytes, 1, s.lanes);
  s.rowLoop = nest.getLoops(Role::Key).front();

  // Both products use one tile. Features are fewer than keys, so they have more
  // to lose from a tile that does not divide them.
  TileProblem problem{getExtent(Role::Feature), getExtent(Role::Query),
                      s.lanes};
  problem.padsColumns = true;
  // Beside a score are the running maximum and, as a multiply-add takes no
  // scalar addend, a mask that is the same for all queries.
  problem.demand = VectorDemand::ofHead(nest, s.vectorLoop);
  problem.demand.vectors += nest.head.reads.empty() ? 1 : 2;
  RegisterTile tile = chooseRegisterTile(problem, target);
  s.lanes = tile.lanes;
  s.rows = tile.rows;
  s.vectors = tile.vectors;
  s.unroll = kStepsPerTurn;
  s.taskColumns = s.lanes * s.vectors;
  int64_t queries = s.taskColumns;
  if (target.scalable && s.lanes > 1)
    queries = std::min(queries, s.lanes * countUsualBlocks(target));
  s.taskRows = llvm::bit_floor<uint64_t>(
      target.l1Bytes / kProbabilityShareOfL1 / (queries * scoreBytes));
  if (!target.scalable)
    s.taskRows = std::max(s.taskRows, kLeastKeysInBlock);
  return s;
}
