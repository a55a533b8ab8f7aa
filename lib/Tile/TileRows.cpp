//===- TileRows.cpp - Row kernels, and plain reductions -------------------===//

#include "Lowerings.h"
#include "RowTiler.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

RowTiler::RowTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
                   const Tile &tile)
    : b(b), nest(nest),
      tile(nest.init ? tile : tile.reducing(nest.getLoops(Role::Row))),
      plan{schedule.getVectorLoop(), schedule.getLanes(),
           schedule.getVectors()},
      type(nest.init
               ? nest.init.getType()
               : getAccumulatorType(getElementTypeOrSelf(nest.headResult))) {
  plan.blocksSums = !nest.init || nest.getCombiner()->isFloatSum();
  if (nest.loops[plan.loop].role == Role::Parallel)
    across.push_back({plan.loop, plan.lanes * plan.vectors});
}

Access RowTiler::addStatistic(Value initial) {
  Access statistic = b.addRegisters(tile, type, across);
  b.addFill(tile.only(nest.getLoops(Role::Parallel)), plan, statistic, initial);
  return statistic;
}

void RowTiler::addUpdate(ArrayRef<Access> inputs, const Access &statistic,
                         function_ref<Value(ValueRange)> build) {
  b.addGeneric(
      tile.only(nest.getLoops(Role::Parallel)), plan, inputs, statistic,
      [&](ValueRange elements) { return SmallVector<Value>{build(elements)}; });
}

Access RowTiler::getRowBuffer() {
  for (const Element &write : nest.writes)
    if (getElementTypeOrSelf(write.access.source) == type)
      return write.access;
  if (!rowBuffer) {
    int64_t row = nest.getLoops(Role::Row).front();
    SmallVector<Axis> axes{{row, nest.loops[row].extent}};
    axes.append(across);
    rowBuffer = b.addScratch(tile, type, axes);
  }
  return *rowBuffer;
}

Access RowTiler::addFirstPass(const Access &statistic,
                              function_ref<Value(Value, Value)> accumulate) {
  SmallVector<Access> reads = nest.head.getAccesses();
  bool isStored = nest.head.ops.empty() && reads.size() == 1 &&
                  reads.front().strides[plan.loop] == 1 &&
                  getElementTypeOrSelf(nest.headResult) == type;
  SmallVector<Access> outputs{statistic};
  if (!isStored)
    outputs.push_back(getRowBuffer());
  b.addGeneric(tile, plan, reads, outputs, [&](ValueRange elements) {
    Value x = b.convertFloat(
        nest.head.build(b, elements.take_front(reads.size()), nest.headResult)
            .front(),
        type);
    SmallVector<Value> results{accumulate(x, elements[reads.size()]), x};
    results.truncate(outputs.size());
    return results;
  });
  return isStored ? reads.front() : outputs.back();
}

void RowTiler::buildReduction() {
  Access total = addStatistic(nest.init);
  b.addGeneric(tile, plan, nest.head.getAccesses(), total,
               [&](ValueRange elements) {
                 IRMapping mapping;
                 mapping.map(nest.headArgument, elements.back());
                 return nest.head.build(b, elements.drop_back(),
                                        nest.headResult, mapping);
               });
  b.addTail(nest, tile, plan, /*isRegisterTile=*/true, total,
            [](ValueRange elements) { return elements[0]; });
}

void ingot::tileRows(KernelBuilder &b, const Nest &nest,
                     ScheduleAttr schedule) {
  if (nest.chunks)
    return tileChunks(b, nest, schedule);
  // The passes of a softmax or a norm take about this long on a vector.
  constexpr int64_t kPassCycles = 10;
  int64_t cycles = nest.head.estimateCycles() +
                   (nest.init ? 0 : kPassCycles + nest.tail.estimateCycles());
  bool isAcross = nest.loops[schedule.getVectorLoop()].role == Role::Parallel;
  VectorPlan plan{schedule.getVectorLoop(), schedule.getLanes(),
                  schedule.getVectors()};

  auto buildRows = [&](const Tile &tile) {
    RowTiler tiler(b, nest, schedule, tile);
    if (auto softmax = dyn_cast<SoftmaxOp>(nest.anchor))
      softmax.getLog() ? tiler.buildLogSoftmax() : tiler.buildSoftmax();
    else if (auto norm = dyn_cast<NormOp>(nest.anchor))
      tiler.buildNorm(norm);
    else
      tiler.buildReduction();
  };
  b.forEachTask(
      Tile(nest), getTaskCuts(nest, schedule),
      static_cast<double>(cycles) / static_cast<double>(schedule.getLanes()),
      [&](const Tile &task) {
        if (schedule.getRows() > 1)
          return RowTiler(b, nest, schedule, task)
              .buildOverlappedSoftmax(schedule.getRowLoop(),
                                      schedule.getPrefetch());
        b.forEachTile(task, {schedule.getRowLoop(), 1}, Remainder::Iterations,
                      [&](const Tile &row) {
                        if (!isAcross)
                          return buildRows(row);
                        b.forEachPanel(row, plan, [&](const Tile &panel) {
                          b.forEachStrip(panel, plan, buildRows);
                        });
                      });
      });
}
