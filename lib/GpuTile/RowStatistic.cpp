//===- RowStatistic.cpp - What a softmax or a norm needs of a row ---------===//

#include "RowStatistic.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

std::unique_ptr<RowStatistic> RowStatistic::of(BlockBuilder &b,
                                               const Nest &nest) {
  Type type = getAccumulatorType(getElementTypeOrSelf(nest.headResult));
  if (auto softmax = dyn_cast<SoftmaxOp>(nest.anchor))
    return getSoftmaxStatistic(b, type, softmax.getLog(),
                               nest.chunks.has_value());
  Index length = b.getSizes(nest, nest.getLoops(Role::Row)).front();
  if (auto norm = dyn_cast<NormOp>(nest.anchor))
    return getNormStatistic(b, type, norm.getCentered(), length,
                            norm.getEpsilon().convertToDouble());
  Statistics statistics = cast<SummarizeOp>(nest.anchor).getStatistics();
  if (statistics == Statistics::Exponentials)
    return getSoftmaxStatistic(b, type, /*isLog=*/false, /*isSplit=*/true);
  return getNormStatistic(b, type, statistics == Statistics::Moments, length,
                          /*epsilon=*/0);
}

Value RowStatistic::add(Value lhs, Value rhs) const {
  return b.createOrFold<arith::AddFOp>(lhs, rhs);
}

Value RowStatistic::subtract(Value lhs, Value rhs) const {
  return arith::SubFOp::create(b, lhs, rhs);
}

Value RowStatistic::multiply(Value lhs, Value rhs) const {
  return arith::MulFOp::create(b, lhs, rhs);
}

Value RowStatistic::divide(Value lhs, Value rhs) const {
  return arith::DivFOp::create(b, lhs, rhs);
}

Value RowStatistic::multiplyAdd(Value lhs, Value rhs, Value addend) const {
  return math::FmaOp::create(b, lhs, rhs, addend);
}
