//===- TileSoftmax.cpp - Softmax and its logarithm ------------------------===//
//
// Three passes: the maximum, the exponentials and their sum, and one
// multiplication by its reciprocal.
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "RowTiler.h"
#include "ingot/Tile/ShiftedExp.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

static VectorPlan getExpPlan(VectorPlan plan) {
  // The constants of exp take over half of 16 registers. One vector at a time
  // leaves them there, and an out-of-order core overlaps the turns of the loop.
  plan.vectors = 1;
  // Large logits are coarse, so their exponentials repeat and round the same
  // way each time. A sum of 4096 is then off by up to 1e-4.
  plan.blockTerms = 128;
  return plan;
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

void RowTiler::addExpPass(ArrayRef<Access> inputAndMaximum, const Access &sum) {
  b.addGeneric(tile, getExpPlan(plan), inputAndMaximum, {sum, getRowBuffer()},
               [&](ValueRange elements) {
                 Value exp = buildShiftedExp(b, elements[0], elements[1]);
                 return SmallVector<Value>{add(elements[2], exp), exp};
               });
}

/// The exp pass, which also multiplies the row before it along `rows` by
/// `scale`. With `prefetch`, it fetches the input of the row after.
void RowTiler::addExpPassScaling(ArrayRef<Access> inputAndMaximum,
                                 const Access &sum, int64_t rows,
                                 const Access &scale, bool prefetch) {
  Access before = getRowBuffer();
  before.offset += before.strides[rows] * -1;
  SmallVector<Access> inputs(inputAndMaximum);
  inputs.push_back(scale);
  VectorPlan steps = getExpPlan(plan);
  const Element *streamed =
      llvm::find_if(nest.head.reads, [&](const Element &read) {
        return read.access.source && read.access.variesAlong(rows) &&
               read.access.strides[plan.loop] == 1;
      });
  steps.prefetch = prefetch && streamed != nest.head.reads.end();
  if (steps.prefetch) {
    Access &ahead = inputs.emplace_back(streamed->access);
    ahead.offset += ahead.strides[rows];
  }
  b.addGeneric(tile, steps, inputs, {sum, getRowBuffer(), before},
               [&](ValueRange elements) {
                 Value exp = buildShiftedExp(b, elements[0], elements[1]);
                 ValueRange outputs = elements.take_back(3);
                 return SmallVector<Value>{add(outputs[0], exp), exp,
                                           multiply(outputs[2], elements[2])};
               });
}

void RowTiler::addScalePass(const Access &scale) {
  b.addTail(
      nest, tile, plan, /*isRegisterTile=*/false, {getRowBuffer(), scale},
      [&](ValueRange elements) { return multiply(elements[0], elements[1]); });
}

void RowTiler::buildSoftmax() {
  Access sum = addStatistic(b.getConstant(type, 0));
  addExpPass(addMaximumPass(), sum);
  addUpdate({}, sum, [&](ValueRange elements) {
    return divide(b.getConstant(type, 1), elements[0]);
  });
  addScalePass(sum);
}

void RowTiler::buildOverlappedSoftmax(int64_t rows, bool prefetch) {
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
        isFirst, [&] { addExpPass(inputs, sum); },
        [&] { addExpPassScaling(inputs, sum, rows, scale, prefetch); });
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
  // The maxima are counted apart. Their ones would swallow a tiny sum, which is
  // all there is to the result of a dominant element.
  Access maxima = addStatistic(b.getConstant(type, -1));
  b.addGeneric(tile, getExpPlan(plan), inputs, {sum, maxima},
               [&](ValueRange e) {
                 Value zero = b.getConstant(type, 0);
                 Value isTop = arith::CmpFOp::create(
                     b, arith::CmpFPredicate::OEQ, subtract(e[0], e[1]), zero);
                 Value exp = buildShiftedExp(b, e[0], e[1]);
                 return SmallVector<Value>{
                     add(e[2], arith::SelectOp::create(b, isTop, zero, exp)),
                     add(e[3], arith::SelectOp::create(b, isTop, exp, zero))};
               });
  addUpdate(maxima, sum, [&](ValueRange elements) -> Value {
    return math::Log1pOp::create(b, add(elements[0], elements[1]));
  });
  inputs.push_back(sum);
  b.addTail(nest, tile, plan, /*isRegisterTile=*/false, inputs,
            [&](ValueRange elements) {
              return subtract(subtract(elements[0], elements[1]), elements[2]);
            });
}
