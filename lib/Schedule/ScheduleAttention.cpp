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

Schedule ingot::scheduleAttention(const Nest &nest, const Target &target) {
  auto getExtent = [&](Role role) {
    return nest.loops[nest.getLoops(role).front()].extent;
  };
  int64_t scoreBytes = getElementBytes(nest.headResult.getType());

  // Queries lie along the lanes in both products, so the softmax needs no
  // horizontal step, and keys and values are broadcast from where they are.
  Schedule s{KernelKind::Attention, nest.getLoops(Role::Query).front()};
  s.lanes = std::min(chooseLanes(nest, s.vectorLoop, target),
                     target.vectorBytes / scoreBytes);
  s.rowLoop = nest.getLoops(Role::Key).front();

  // Both products use one tile. Features are fewer than keys, so they have more
  // to lose from a tile that does not divide them.
  TileProblem problem{getExtent(Role::Feature), getExtent(Role::Query),
                      s.lanes};
  problem.padsColumns = true;
  RegisterTile tile = chooseRegisterTile(problem, target);
  s.rows = tile.rows;
  s.vectors = tile.vectors;
  s.unroll = kStepsPerTurn;
  s.taskColumns = s.lanes * s.vectors;
  s.taskRows = llvm::bit_floor<uint64_t>(
      target.l1Bytes / kProbabilityShareOfL1 / (s.taskColumns * scoreBytes));
  return s;
}
