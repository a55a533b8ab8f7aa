//===- IndexCode.h - What a body computes from its indices ------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_INDEXCODE_H
#define INGOT_LIB_FOLD_INDEXCODE_H

#include "Elements.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::ingot {

/// Some loops of a generic, one bit for each.
using LoopSet = uint64_t;

inline LoopSet toLoopSet(uint64_t loop) { return LoopSet{1} << loop; }

/// The values of a scalar for every combination of some loops' indices.
struct Table {
  /// Outermost first.
  SmallVector<int64_t> loops;
  SmallVector<int64_t> sizes;
  Type type;
  Bytes bytes;

  /// Returns where the elements are for loops `order` of `extents`. The table
  /// repeats along those that it lacks.
  StaticLayout getLayout(ArrayRef<int64_t> order,
                         ArrayRef<int64_t> extents) const;
};

/// The scalars in the body of a generic that depend only on the indices of
/// static loops, on constants and on weights.
class IndexCode {
public:
  /// The most scalar steps that one evaluation may take: under a second.
  static constexpr double kMaxSteps = 1 << 29;

  /// Returns whether `op` is of a kind that this can describe, and has indices
  /// in its body.
  static bool suits(linalg::GenericOp op);

  explicit IndexCode(linalg::GenericOp op);

  /// Returns the loops that `scalar` varies along, if it is known.
  std::optional<LoopSet> getLoops(Value scalar) const;

  /// Returns `set` in the order of a table's axes: the result's loops, the
  /// reduction loops, and last the loop that vectors will run along.
  SmallVector<int64_t> order(LoopSet set) const;

  /// Returns a table over `set` that has no bytes yet.
  Table getEmptyTable(LoopSet set, Type type) const;

  /// Returns the iterations of `set`, as a double so that it cannot overflow.
  double count(LoopSet set) const;

  /// Returns a table for each of the known `scalars`. Every step of their code
  /// runs only over the loops that it varies along. Fails if that takes more
  /// than `kMaxSteps`, or if an index is out of range.
  std::optional<SmallVector<Table>> evaluate(ArrayRef<Value> scalars) const;

private:
  class Evaluation;

  bool addWeight(const View &view);
  std::optional<LoopSet> inferLoops(Operation *scalarOp);

  mutable linalg::GenericOp op;
  Shape extents;
  SmallVector<int64_t> tableOrder;
  KnownTensors weights;
  DenseMap<Value, LoopSet> known;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_INDEXCODE_H
