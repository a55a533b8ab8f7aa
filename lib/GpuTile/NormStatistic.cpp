//===- NormStatistic.cpp - Sums of squares, and moments -------------------===//
//
// A part's deviations are taken from its own mean, and a merge moves them to
// the common one. So no variance is the difference of two large numbers.
//
//===----------------------------------------------------------------------===//

#include "RowStatistic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A summary is the sum of `x * x`.
class Squares : public RowStatistic {
public:
  Squares(BlockBuilder &b, Type type, Value length, double epsilon)
      : RowStatistic(b, type), length(length), epsilon(epsilon) {}

  Scalars getEmpty() const override { return {b.getConstant(type, 0)}; }

  Scalars summarize(ArrayRef<RowSample> samples,
                    const Team &team) const override {
    Value sum = b.getConstant(type, 0);
    for (const RowSample &sample : samples)
      sum = multiplyAdd(sample.x, sample.x, sum);
    return team.sum({sum});
  }

  Scalars merge(ArrayRef<Scalars> parts, const Team &team) const override {
    Value sum = parts.front()[0];
    for (const Scalars &part : parts.drop_front())
      sum = add(sum, part[0]);
    return team.sum({sum});
  }

  Scalars conclude(ValueRange summary) const override {
    return {getScale(average(summary[0]))};
  }

  Value apply(Value x, ValueRange conclusion) const override {
    return multiply(x, conclusion[0]);
  }

protected:
  Value average(Value sum) const { return divide(sum, length); }
  Value getScale(Value variance) const {
    return math::RsqrtOp::create(b,
                                 add(variance, b.getConstant(type, epsilon)));
  }

private:
  Value length;
  double epsilon;
};

/// A summary is the count; `m`, which is near the mean; the sum of `x - m`; and
/// the sum of its squares.
class Moments : public Squares {
public:
  using Squares::Squares;

  Scalars getEmpty() const override {
    return Scalars(4, b.getConstant(type, 0));
  }

  Scalars summarize(ArrayRef<RowSample> samples,
                    const Team &team) const override {
    Value zero = b.getConstant(type, 0);
    Value one = b.getConstant(type, 1);
    Scalars totals(2, zero);
    for (const RowSample &sample : samples)
      totals = {add(totals[0], b.select(sample.guard, one, zero)),
                add(totals[1], sample.x)};
    totals = team.sum(totals);
    Value mean = getMean(totals[0], totals[1]);

    Scalars sums(2, zero);
    for (const RowSample &sample : samples) {
      Value deviation = b.select(sample.guard, subtract(sample.x, mean), zero);
      sums = {add(sums[0], deviation),
              multiplyAdd(deviation, deviation, sums[1])};
    }
    sums = team.sum(sums);
    return {totals[0], mean, sums[0], sums[1]};
  }

  Scalars merge(ArrayRef<Scalars> parts, const Team &team) const override {
    Value zero = b.getConstant(type, 0);
    Scalars totals(2, zero);
    for (const Scalars &part : parts)
      totals = {add(totals[0], part[0]),
                multiplyAdd(part[0], part[1], totals[1])};
    totals = team.sum(totals);
    Value mean = getMean(totals[0], totals[1]);

    // Each deviation of a part grows by `shift`.
    Scalars sums(2, zero);
    for (const Scalars &part : parts) {
      Value shift = subtract(part[1], mean);
      Value deviations = multiplyAdd(part[0], shift, part[2]);
      Value squares = multiplyAdd(add(part[2], deviations), shift, part[3]);
      sums = {add(sums[0], deviations), add(sums[1], squares)};
    }
    sums = team.sum(sums);
    return {totals[0], mean, sums[0], sums[1]};
  }

  /// Far from zero, the mean's rounding error is as large as the deviations.
  /// Their own mean measures it, and it comes off both them and their variance.
  Scalars conclude(ValueRange summary) const override {
    Value error = average(summary[2]);
    Value variance = subtract(average(summary[3]), multiply(error, error));
    variance = arith::MaximumFOp::create(b, variance, b.getConstant(type, 0));
    return {summary[1], error, getScale(variance)};
  }

  Value apply(Value x, ValueRange conclusion) const override {
    return multiply(subtract(subtract(x, conclusion[0]), conclusion[1]),
                    conclusion[2]);
  }

private:
  /// An empty part must not give NaN.
  Value getMean(Value count, Value sum) const {
    return divide(sum, buildLarger(b, count, b.getConstant(type, 1)));
  }
};
} // namespace

std::unique_ptr<RowStatistic> ingot::getNormStatistic(BlockBuilder &b,
                                                      Type type, bool centered,
                                                      const Index &length,
                                                      double epsilon) {
  Value count = b.createOrFold<arith::SIToFPOp>(
      type,
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), length.build(b)));
  if (centered)
    return std::make_unique<Moments>(b, type, count, epsilon);
  return std::make_unique<Squares>(b, type, count, epsilon);
}
