//===- TileSoftmax.cpp - Softmax and its logarithm ------------------------===//
//
// Three passes: the maximum, the exponentials and their sum, and one
// multiplication by its reciprocal.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "RowTiler.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

/// The constants of exp take over half of 16 registers. One vector at a time
/// leaves them there, and an out-of-order core overlaps the turns of the loop.
static VectorPlan leaveRoomForExp(VectorPlan plan) {
  plan.vectors = 1;
  return plan;
}

Value ingot::buildShiftedExp(KernelBuilder &b, Value x, Value maximum) {
  auto exp = math::ExpOp::create(b, arith::SubFOp::create(b, x, maximum));
  getIngotDialect(b.getContext())
      .getNonpositiveAttrHelper()
      .setAttr(exp, b.getUnitAttr());
  return exp;
}

SmallVector<Access> RowTiler::addMaximumPass() {
  // The maximum may skip a NaN, as the sum will meet it again.
  Access maximum = addStatistic(
      b.getConstant(type, -std::numeric_limits<double>::infinity()));
  Access input = addFirstPass(maximum, [&](Value x, Value running) {
    return b.raiseMaximum(x, running);
  });
  return {input, maximum};
}

void RowTiler::addExpPass(ArrayRef<Access> inputAndMaximum, const Access &sum,
                          bool keep) {
  SmallVector<Access> outputs{sum};
  if (keep)
    outputs.push_back(getRowBuffer());
  b.addGeneric(tile, leaveRoomForExp(plan), inputAndMaximum, outputs,
               [&](ValueRange elements) {
                 Value exp = buildShiftedExp(b, elements[0], elements[1]);
                 SmallVector<Value> results{add(elements[2], exp), exp};
                 results.truncate(outputs.size());
                 return results;
               });
}

/// The exp pass, which also multiplies the row before it along `rows` by
/// `scale`.
void RowTiler::addExpPassScaling(ArrayRef<Access> inputAndMaximum,
                                 const Access &sum, int64_t rows,
                                 const Access &scale) {
  Access before = getRowBuffer();
  before.offset += before.strides[rows] * -1;
  SmallVector<Access> inputs(inputAndMaximum);
  inputs.push_back(scale);
  b.addGeneric(tile, leaveRoomForExp(plan), inputs,
               {sum, getRowBuffer(), before}, [&](ValueRange elements) {
                 Value exp = buildShiftedExp(b, elements[0], elements[1]);
                 return SmallVector<Value>{add(elements[3], exp), exp,
                                           multiply(elements[5], elements[2])};
               });
}

void RowTiler::addScalePass(const Access &scale) {
  b.addTail(
      nest, tile, plan, /*isRegisterTile=*/false, {getRowBuffer(), scale},
      [&](ValueRange elements) { return multiply(elements[0], elements[1]); });
}

void RowTiler::buildSoftmax() {
  Access sum = addStatistic(b.getConstant(type, 0));
  addExpPass(addMaximumPass(), sum, /*keep=*/true);
  addUpdate({}, sum, [&](ValueRange elements) {
    return divide(b.getConstant(type, 1), elements[0]);
  });
  addScalePass(sum);
}

void RowTiler::buildOverlappedSoftmax(int64_t rows) {
  const Tile task = tile;
  Access scale = b.addRegisters(task, type, {});
  b.forEachTile(task, {rows, 1}, Remainder::Iterations, [&](const Tile &row) {
    tile = row;
    SmallVector<Access> inputs = addMaximumPass();
    Access sum = addStatistic(b.getConstant(type, 0));
    Value index = row[rows].start.buildValue(b, b.getLoc());
    Value isFirst =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, index,
                              task[rows].start.buildValue(b, b.getLoc()));
    b.addIf(
        isFirst, [&] { addExpPass(inputs, sum, /*keep=*/true); },
        [&] { addExpPassScaling(inputs, sum, rows, scale); });
    addUpdate(sum, scale, [&](ValueRange elements) {
      return divide(b.getConstant(type, 1), elements[0]);
    });
  });
  tile = task.narrow(rows, task[rows].extent, 1).narrow(rows, -1, 1);
  addScalePass(scale);
}

void RowTiler::buildLogSoftmax() {
  SmallVector<Access> inputs = addMaximumPass();
  Access sum = addStatistic(b.getConstant(type, 0));
  addExpPass(inputs, sum, /*keep=*/false);
  addUpdate({}, sum, [&](ValueRange elements) -> Value {
    return math::LogOp::create(b, elements[0]);
  });
  inputs.push_back(sum);
  b.addTail(nest, tile, plan, /*isRegisterTile=*/false, inputs,
            [&](ValueRange elements) {
              return subtract(subtract(elements[0], elements[1]), elements[2]);
            });
}
