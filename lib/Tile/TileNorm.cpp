//===- TileNorm.cpp - Layer and RMS normalisation -------------------------===//

#include "RowTiler.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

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
