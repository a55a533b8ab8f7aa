//===- TileElementwise.cpp - Elementwise ops and data movement ------------===//

#include "Lowerings.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Cut> ingot::getTaskCuts(const Nest &nest, ScheduleAttr schedule) {
  SmallVector<Cut> cuts;
  for (int64_t loop : nest.getLoops(Role::Parallel))
    if (loop != schedule.getVectorLoop() && loop != schedule.getRowLoop())
      cuts.push_back({loop, 1});
  cuts.push_back({schedule.getRowLoop(), schedule.getTaskRows()});
  if (nest.loops[schedule.getVectorLoop()].role == Role::Parallel)
    cuts.push_back({schedule.getVectorLoop(), schedule.getTaskColumns()});
  return cuts;
}

static void addElementwiseTasks(KernelBuilder &b, const Nest &nest,
                                ArrayRef<Cut> cuts, VectorPlan plan) {
  double cycles = static_cast<double>(nest.tail.estimateCycles()) /
                  static_cast<double>(plan.lanes);
  b.forEachTask(Tile(nest), cuts, cycles, [&](const Tile &task) {
    b.addTail(nest, task, plan, /*isRegisterTile=*/false);
  });
}

void ingot::tileElementwise(KernelBuilder &b, const Nest &nest,
                            ScheduleAttr schedule) {
  addElementwiseTasks(
      b, nest, getTaskCuts(nest, schedule),
      {schedule.getVectorLoop(), schedule.getLanes(), schedule.getVectors()});
}

void ingot::tileAssembly(KernelBuilder &b, const Assembly &assembly,
                         ScheduleAttr schedule) {
  for (const Nest &piece : assembly.pieces) {
    VectorPlan plan{piece.getInnermostLoop(), schedule.getLanes(),
                    schedule.getVectors()};
    if (assembly.isOrdered) {
      b.addTail(piece, Tile(piece), plan, /*isRegisterTile=*/false);
      continue;
    }
    // A task takes inner loops whole until it has its share of elements.
    SmallVector<Cut> cuts;
    int64_t room = schedule.getTaskColumns();
    SmallVector<int64_t> loops = piece.getResultLoops();
    for (int64_t loop : llvm::reverse(loops)) {
      cuts.insert(cuts.begin(), {loop, room});
      room = std::max<int64_t>(room / piece.loops[loop].extent.estimate(), 1);
    }
    addElementwiseTasks(b, piece, cuts, plan);
  }
}
