//===- TileRows.cpp - Softmax, norms and row reductions -------------------===//
//
// Each pass over a row is one generic. A row's statistics pass between them in
// registers: a scalar if the row lies along the lanes, and otherwise a vector
// that serves one row in each lane.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class RowTiler {
public:
  RowTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
           const Tile &tile);

  void buildReduction();
  void buildSoftmax(SoftmaxOp op);
  void buildNorm(NormOp op);

private:
  Access addStatistic(Value initial);
  void addUpdate(ArrayRef<Access> inputs, const Access &statistic,
                 function_ref<Value(ValueRange)> build);
  Access getRowBuffer();
  Access addFirstPass(const Access &statistic,
                      function_ref<Value(Value, Value)> accumulate);

  Value add(Value lhs, Value rhs) { return arith::AddFOp::create(b, lhs, rhs); }
  Value subtract(Value lhs, Value rhs) {
    return arith::SubFOp::create(b, lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) {
    return arith::MulFOp::create(b, lhs, rhs);
  }
  Value divide(Value lhs, Value rhs) {
    return arith::DivFOp::create(b, lhs, rhs);
  }

  KernelBuilder &b;
  const Nest &nest;
  Tile tile;
  VectorPlan plan;
  /// The vector loop, if each lane has a row of its own.
  SmallVector<Axis, 1> across;
  Type type;
  std::optional<Access> rowBuffer;
};
} // namespace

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

/// Sets `statistic` from other statistics and, last, from itself.
void RowTiler::addUpdate(ArrayRef<Access> inputs, const Access &statistic,
                         function_ref<Value(ValueRange)> build) {
  b.addGeneric(
      tile.only(nest.getLoops(Role::Parallel)), plan, inputs, statistic,
      [&](ValueRange elements) { return SmallVector<Value>{build(elements)}; });
}

/// Returns room for a row between passes: in a result if one has the right
/// type, as the row is about to go there anyway.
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

/// Accumulates the input into `statistic`, and returns where later passes find
/// the input. The head runs only here.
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

Value ingot::buildShiftedExp(KernelBuilder &b, Value x, Value maximum) {
  auto exp = math::ExpOp::create(b, arith::SubFOp::create(b, x, maximum));
  getIngotDialect(b.getContext())
      .getNonpositiveAttrHelper()
      .setAttr(exp, b.getUnitAttr());
  return exp;
}

void RowTiler::buildSoftmax(SoftmaxOp op) {
  // The maximum may skip a NaN, as the sum will meet it again.
  Access maximum = addStatistic(
      b.getConstant(type, -std::numeric_limits<double>::infinity()));
  Access input = addFirstPass(maximum, [&](Value x, Value running) {
    return buildPlainMaximum(b, b.getLoc(), x, running);
  });

  Access sum = addStatistic(b.getConstant(type, 0));
  SmallVector<Access> outputs{sum};
  if (!op.getLog())
    outputs.push_back(getRowBuffer());
  // The constants of exp need the registers that more sums would take.
  VectorPlan exponentials = plan;
  exponentials.vectors = std::min<int64_t>(plan.vectors, 2);
  b.addGeneric(tile, exponentials, {input, maximum}, outputs,
               [&](ValueRange elements) {
                 Value exp = buildShiftedExp(b, elements[0], elements[1]);
                 SmallVector<Value> results{add(elements[2], exp), exp};
                 results.truncate(outputs.size());
                 return results;
               });

  if (op.getLog()) {
    addUpdate({}, sum, [&](ValueRange elements) -> Value {
      return math::LogOp::create(b, elements[0]);
    });
    b.addTail(nest, tile, plan, /*isRegisterTile=*/false, {input, maximum, sum},
              [&](ValueRange elements) {
                return subtract(subtract(elements[0], elements[1]),
                                elements[2]);
              });
    return;
  }
  addUpdate({}, sum, [&](ValueRange elements) {
    return divide(b.getConstant(type, 1), elements[0]);
  });
  b.addTail(
      nest, tile, plan, /*isRegisterTile=*/false, {outputs.back(), sum},
      [&](ValueRange elements) { return multiply(elements[0], elements[1]); });
}

void RowTiler::buildNorm(NormOp op) {
  Value zero = b.getConstant(type, 0);
  Value length = nest.loops[nest.getLoops(Role::Row).front()].extent.buildValue(
      b, b.getLoc());
  Value count = b.createOrFold<arith::SIToFPOp>(
      type, b.createOrFold<arith::IndexCastOp>(b.getI64Type(), length));
  auto getScale = [&](Value variance) -> Value {
    return math::RsqrtOp::create(
        b,
        add(variance, b.getConstant(type, op.getEpsilon().convertToDouble())));
  };
  auto takeMean = [&](ValueRange elements) {
    return divide(elements.back(), count);
  };

  Access scale = addStatistic(zero);
  if (!op.getCentered()) {
    Access input = addFirstPass(
        scale, [&](Value x, Value sum) { return add(sum, multiply(x, x)); });
    addUpdate({}, scale, [&](ValueRange elements) {
      return getScale(takeMean(elements));
    });
    b.addTail(nest, tile, plan, /*isRegisterTile=*/false, {input, scale},
              [&](ValueRange elements) {
                return multiply(elements[0], elements[1]);
              });
    return;
  }

  Access mean = addStatistic(zero);
  Access input =
      addFirstPass(mean, [&](Value x, Value sum) { return add(sum, x); });
  addUpdate({}, mean, takeMean);

  // Far from zero, the mean's rounding error is as large as the deviations.
  // Their own mean measures it, and it comes off both them and their variance.
  Access error = addStatistic(zero);
  b.addGeneric(tile, plan, {input, mean}, {error, scale},
               [&](ValueRange elements) {
                 Value deviation = subtract(elements[0], elements[1]);
                 return SmallVector<Value>{
                     add(elements[2], deviation),
                     add(elements[3], multiply(deviation, deviation))};
               });
  addUpdate({}, error, takeMean);
  addUpdate(error, scale, [&](ValueRange elements) {
    Value variance =
        subtract(takeMean(elements), multiply(elements[0], elements[0]));
    return getScale(arith::MaximumFOp::create(b, variance, zero));
  });
  b.addTail(nest, tile, plan, /*isRegisterTile=*/false,
            {input, mean, error, scale}, [&](ValueRange elements) {
              return multiply(
                  subtract(subtract(elements[0], elements[1]), elements[2]),
                  elements[3]);
            });
}

void ingot::tileRows(KernelBuilder &b, const Nest &nest,
                     ScheduleAttr schedule) {
  // The passes of a softmax or a norm take about this long on a vector.
  constexpr int64_t kPassCycles = 10;
  int64_t cycles = nest.head.estimateCycles() +
                   (nest.init ? 0 : kPassCycles + nest.tail.estimateCycles());
  bool isAcross = nest.loops[schedule.getVectorLoop()].role == Role::Parallel;
  Cut columns{isAcross ? schedule.getVectorLoop() : -1,
              schedule.getLanes() * schedule.getVectors()};

  auto buildRows = [&](const Tile &tile) {
    RowTiler tiler(b, nest, schedule, tile);
    if (auto softmax = dyn_cast<SoftmaxOp>(nest.anchor))
      tiler.buildSoftmax(softmax);
    else if (auto norm = dyn_cast<NormOp>(nest.anchor))
      tiler.buildNorm(norm);
    else
      tiler.buildReduction();
  };
  b.forEachTask(Tile(nest), getTaskCuts(nest, schedule),
                static_cast<double>(cycles) /
                    static_cast<double>(schedule.getLanes()),
                [&](const Tile &task) {
                  b.forEachTile(task, {schedule.getRowLoop(), 1},
                                Remainder::Iterations, [&](const Tile &row) {
                                  b.forEachTile(row, columns,
                                                Remainder::OneTile, buildRows);
                                });
                });
}
