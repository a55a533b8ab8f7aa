//===- TileSplitNorm.cpp - The two phases of a split norm -----------------===//
//
// A chunk's deviations are taken from its own mean, and the merge moves them to
// the row's. So no variance is the difference of two large numbers.
//
//===----------------------------------------------------------------------===//

#include "ChunkTiler.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Access> ChunkTiler::summarizeSquares() {
  return addSums(tile, getReads(), 1, [&](ValueRange elements) {
    Value x = buildInput(elements);
    return SmallVector<Value>{multiply(x, x)};
  });
}

SmallVector<Access> ChunkTiler::summarizeMoments() {
  Value count = buildCount(tile[row].extent);
  Access mean = addSums(tile, getReads(), 1, [&](ValueRange elements) {
                  return SmallVector<Value>{buildInput(elements)};
                }).front();
  // An empty chunk must not give NaN.
  Value divisor = arith::MaximumFOp::create(b, count, b.getConstant(type, 1));
  addUpdate({}, mean, [&](ValueRange e) { return divide(e[0], divisor); });
  SmallVector<Access> sums =
      addSums(tile, getReads(mean), 2, [&](ValueRange elements) {
        Value deviation = subtract(buildInput(elements), elements.back());
        return SmallVector<Value>{deviation, multiply(deviation, deviation)};
      });
  return {addStatistic(count), mean, sums[0], sums[1]};
}

void ChunkTiler::applyNorm(NormOp op) {
  Value length = buildCount(nest.loops[row].extent);
  auto takeMean = [&](ValueRange e) { return divide(e.back(), length); };
  auto getScale = [&](Value variance) -> Value {
    Value epsilon = b.getConstant(type, op.getEpsilon().convertToDouble());
    return math::RsqrtOp::create(b, add(variance, epsilon));
  };
  if (!op.getCentered()) {
    Access scale = addSums(summary, nest.operands, 1, [](ValueRange e) {
                     return SmallVector<Value>(e);
                   }).front();
    addUpdate({}, scale, [&](ValueRange e) { return getScale(takeMean(e)); });
    return addResults(scale,
                      [&](Value x, ValueRange e) { return multiply(x, e[0]); });
  }

  SmallVector<Access, 0> inputs = nest.operands;
  Access mean = addSums(summary, inputs, 1, [&](ValueRange e) {
                  return SmallVector<Value>{multiply(e[0], e[1])};
                }).front();
  addUpdate({}, mean, takeMean);

  // Each deviation of a chunk grows by `shift`. As in a whole row, their mean
  // measures the rounding error of the row's mean.
  inputs.push_back(mean);
  SmallVector<Access> sums = addSums(summary, inputs, 2, [&](ValueRange e) {
    Value shift = subtract(e[1], e[4]);
    Value deviations = add(e[2], multiply(e[0], shift));
    return SmallVector<Value>{
        deviations, add(e[3], multiply(add(e[2], deviations), shift))};
  });
  const Access &error = sums[0];
  const Access &scale = sums[1];
  addUpdate({}, error, takeMean);
  addUpdate(error, scale, [&](ValueRange e) {
    Value variance = subtract(takeMean(e), multiply(e[0], e[0]));
    return getScale(
        arith::MaximumFOp::create(b, variance, b.getConstant(type, 0)));
  });
  addResults({mean, error, scale}, [&](Value x, ValueRange e) {
    return multiply(subtract(subtract(x, e[0]), e[1]), e[2]);
  });
}
