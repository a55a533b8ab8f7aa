//===- SoftmaxStatistic.cpp - The maximum and the sum of exponentials -----===//
//
// The pair stays accurate however large the logits are, which one log-sum-exp
// would not.
//
//===----------------------------------------------------------------------===//

#include "RowStatistic.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Tile/ShiftedExp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

Value ingot::buildLowestMaximum(BlockBuilder &b, Type type) {
  APFloat lowest = APFloat::getLargest(
      cast<FloatType>(type).getFloatSemantics(), /*Negative=*/true);
  return arith::ConstantOp::create(b, b.getFloatAttr(type, lowest));
}

Value ingot::buildLarger(BlockBuilder &b, Value lhs, Value rhs) {
  return arith::MaxNumFOp::create(b, lhs, rhs);
}

namespace {
/// A summary is the maximum `m`, and the sum of `exp(x - m)`.
class Exponentials : public RowStatistic {
public:
  Exponentials(BlockBuilder &b, Type type, bool isLog)
      : RowStatistic(b, type), isLog(isLog) {}

  Value getPadding() const override {
    return b.getConstant(type, -std::numeric_limits<double>::infinity());
  }

  Scalars getEmpty() const override {
    return {buildLowestMaximum(b, type), b.getConstant(type, 0)};
  }

  Scalars summarize(ArrayRef<RowSample> samples,
                    const Team &team) const override {
    Value top = findMaximum(samples, team);
    Value sum = b.getConstant(type, -0.0);
    for (const RowSample &sample : samples)
      sum = add(sum, buildShiftedExp(b, sample.x, top));
    return {top, team.sum({sum}).front()};
  }

  Scalars merge(ArrayRef<Scalars> parts, const Team &team) const override {
    Value top = findMaximum(parts, team);
    Value sum = b.getConstant(type, 0);
    for (const Scalars &part : parts)
      sum = multiplyAdd(part[1], getFactor(part[0], top), sum);
    return {top, team.sum({sum}).front()};
  }

  Scalars conclude(ValueRange summary) const override {
    return {summary[0], isLog ? math::LogOp::create(b, summary[1]).getResult()
                              : divide(b.getConstant(type, 1), summary[1])};
  }

  /// For a row in registers, this is the very exponential that went into the
  /// sum, so it is computed once.
  Value apply(Value x, ValueRange conclusion) const override {
    return isLog
               ? subtract(subtract(x, conclusion[0]), conclusion[1])
               : multiply(buildShiftedExp(b, x, conclusion[0]), conclusion[1]);
  }

protected:
  Value findMaximum(ArrayRef<RowSample> samples, const Team &team) const {
    Value top = buildLowestMaximum(b, type);
    for (const RowSample &sample : samples)
      top = buildLarger(b, sample.x, top);
    return spreadMaximum(top, team);
  }

  Value findMaximum(ArrayRef<Scalars> parts, const Team &team) const {
    Value top = parts.front()[0];
    for (const Scalars &part : parts.drop_front())
      top = buildLarger(b, part[0], top);
    return spreadMaximum(top, team);
  }

  /// Returns what moves a sum from one maximum to a higher one. These factors
  /// compound, so they take the more accurate exp.
  Value getFactor(Value from, Value to) const {
    return math::ExpOp::create(b, subtract(from, to));
  }

private:
  Value spreadMaximum(Value top, const Team &team) const {
    auto larger = [&](Value lhs, Value rhs) {
      return buildLarger(b, lhs, rhs);
    };
    return team.reduce({top}, larger).front();
  }

  bool isLog;
};

/// For a logarithm, the elements that equal the maximum are counted apart, as a
/// third number. Their ones would swallow a tiny sum, which is all there is to
/// the result of a dominant element.
class CountedMaxima : public Exponentials {
public:
  CountedMaxima(BlockBuilder &b, Type type)
      : Exponentials(b, type, /*isLog=*/true) {}

  Scalars getEmpty() const override {
    Scalars summary = Exponentials::getEmpty();
    summary.push_back(b.getConstant(type, 0));
    return summary;
  }

  Scalars summarize(ArrayRef<RowSample> samples,
                    const Team &team) const override {
    Value top = findMaximum(samples, team);
    Value zero = b.getConstant(type, 0);
    Scalars sums(2, zero);
    for (const RowSample &sample : samples) {
      Value isTop = reaches(sample.x, top);
      Value exp = buildShiftedExp(b, sample.x, top);
      sums = {add(sums[0], b.select(isTop, zero, exp)),
              add(sums[1], b.select(isTop, exp, zero))};
    }
    sums = team.sum(sums);
    return {top, sums[0], sums[1]};
  }

  Scalars merge(ArrayRef<Scalars> parts, const Team &team) const override {
    Value top = findMaximum(parts, team);
    Value zero = b.getConstant(type, 0);
    Scalars sums(2, zero);
    for (const Scalars &part : parts) {
      Value isTop = reaches(part[0], top);
      Value others = b.select(isTop, part[1], add(part[1], part[2]));
      sums = {multiplyAdd(others, getFactor(part[0], top), sums[0]),
              add(sums[1], b.select(isTop, part[2], zero))};
    }
    sums = team.sum(sums);
    return {top, sums[0], sums[1]};
  }

  Scalars conclude(ValueRange summary) const override {
    Value ties = subtract(summary[2], b.getConstant(type, 1));
    return {summary[0], math::Log1pOp::create(b, add(summary[1], ties))};
  }

private:
  Value reaches(Value x, Value top) const {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, x, top);
  }
};
} // namespace

std::unique_ptr<RowStatistic> ingot::getSoftmaxStatistic(BlockBuilder &b,
                                                         Type type, bool isLog,
                                                         bool isSplit) {
  if (isLog && !isSplit)
    return std::make_unique<CountedMaxima>(b, type);
  return std::make_unique<Exponentials>(b, type, isLog);
}
