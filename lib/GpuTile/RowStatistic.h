//===- RowStatistic.h - What a softmax or a norm needs of a row -*- C++ -*-===//
//
// Any part of a row has a summary of a few numbers, and summaries merge. That
// one rule serves a thread's registers, the steps of its walk, the members of a
// team and the chunks of a split row.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_GPUTILE_ROWSTATISTIC_H
#define INGOT_LIB_GPUTILE_ROWSTATISTIC_H

#include "Team.h"

#include <memory>

namespace mlir::ingot {

/// An element of a row, if its guard holds. Otherwise it is the padding.
struct RowSample {
  Value x;
  Value guard;
};

class RowStatistic {
public:
  /// Returns the statistic of a nest's softmax, norm or summarize. If the row
  /// is split, its summaries are those that `ingot.summarize` lists.
  static std::unique_ptr<RowStatistic> of(BlockBuilder &b, const Nest &nest);

  RowStatistic(BlockBuilder &b, Type type) : b(b), type(type) {}
  virtual ~RowStatistic() = default;

  Type getType() const { return type; }
  virtual Value getPadding() const { return b.getConstant(type, 0); }

  /// Returns the summary of no elements.
  virtual Scalars getEmpty() const = 0;

  /// Return the summary of all that the members of `team` hold.
  virtual Scalars summarize(ArrayRef<RowSample> samples,
                            const Team &team) const = 0;
  virtual Scalars merge(ArrayRef<Scalars> parts, const Team &team) const = 0;

  /// Returns what `apply` needs of a whole row with this summary.
  virtual Scalars conclude(ValueRange summary) const = 0;

  /// Returns the result for the element `x`.
  virtual Value apply(Value x, ValueRange conclusion) const = 0;

protected:
  Value add(Value lhs, Value rhs) const;
  Value subtract(Value lhs, Value rhs) const;
  Value multiply(Value lhs, Value rhs) const;
  Value divide(Value lhs, Value rhs) const;
  Value multiplyAdd(Value lhs, Value rhs, Value addend) const;

  BlockBuilder &b;
  Type type;
};

std::unique_ptr<RowStatistic> getSoftmaxStatistic(BlockBuilder &b, Type type,
                                                  bool isLog, bool isSplit);
std::unique_ptr<RowStatistic> getNormStatistic(BlockBuilder &b, Type type,
                                               bool centered,
                                               const Index &length,
                                               double epsilon);

/// Returns a maximum to start from. It is finite, so that elements that are all
/// -inf have a sum of zero and not NaN.
Value buildLowestMaximum(BlockBuilder &b, Type type);

/// Builds a maximum that skips NaN, which the sum of exponentials meets again.
Value buildLarger(BlockBuilder &b, Value lhs, Value rhs);

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_ROWSTATISTIC_H
