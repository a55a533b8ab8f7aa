//===- Formula.h - Scalar code, and the elements it reads -------*- C++ -*-===//

#ifndef INGOT_NEST_FORMULA_H
#define INGOT_NEST_FORMULA_H

#include "ingot/Analysis/Extent.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {

/// A padded axis. Its index is `start` plus each loop's index times its step,
/// and an element exists only where that lies in `[0, size)`.
struct Bound {
  int64_t start;
  int64_t size;
  SmallVector<int64_t> steps;
  bool operator==(const Bound &) const = default;
};

/// How loops move through `source`: they are at the row-major position `offset`
/// plus each loop's index times its stride.
///
/// With a null `source`, the position is itself the element. That is how
/// `linalg.index` follows its loop when loops are split, merged and tiled.
struct Access {
  Value source;
  Offset offset;
  Shape strides;
  SmallVector<Bound, 0> bounds;
  /// What the access gives outside its bounds, which adds nothing to a result.
  TypedAttr padding;

  bool variesAlong(int64_t loop) const { return strides[loop] != 0; }
  bool operator==(const Access &) const = default;
};

/// A scalar of a formula, and where in memory it comes from or goes to.
struct Element {
  Value scalar;
  Access access;
};

/// Straight-line scalar code, gathered from the bodies of one or more ops. It
/// only refers to those bodies, so fusing formulas changes no IR.
class Formula {
public:
  /// What the code reads. No two have the same access.
  SmallVector<Element, 0> reads;
  SmallVector<Operation *> ops;

  void addRead(Element read);

  /// Makes `scalar` another name for `definition`.
  void addAlias(Value scalar, Value definition);

  /// Returns what `scalar` names, through any aliases.
  Value resolve(Value scalar) const;

  /// Adds the code of `other`, to run after this one's.
  void append(const Formula &other);

  SmallVector<Access> getAccesses() const;

  /// Returns whether the code can run on arbitrary elements with no trap and no
  /// error, as it must on the lanes that pad a vector.
  bool isHarmless() const;

  /// Returns roughly the cycles that the code and its loads take on one vector.
  int64_t estimateCycles() const;

  /// Builds the code on `elements`, one for each read, and returns its
  /// `results`. `mapping` gives the values of any other free scalars.
  SmallVector<Value> build(OpBuilder &b, ValueRange elements,
                           ValueRange results, IRMapping mapping = {}) const;

private:
  DenseMap<Value, Value> aliases;
};

/// Returns whether the scalar `op` divides integers, and so traps on a zero.
bool mayTrap(Operation *op);

/// Returns a loop along which one of `reads` is contiguous although it is
/// strided along `vectorLoop`, or -1. Blocks of the two can be transposed in
/// registers.
int64_t findTransposedLoop(ArrayRef<Access> reads, int64_t vectorLoop);

/// In the body of a generic that leaves out the accesses with no source,
/// returns one element for each of `accesses`: the next of `arguments`, or the
/// position.
SmallVector<Value> buildElements(OpBuilder &b, Location loc,
                                 ArrayRef<Access> accesses,
                                 ValueRange arguments);

} // namespace mlir::ingot

#endif // INGOT_NEST_FORMULA_H
