//===- SmallOps.h - The ops that jobs may take over -------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_SMALLOPS_H
#define INGOT_LIB_BATCH_SMALLOPS_H

#include "Pieces.h"
#include "ingot/Nest/Nest.h"

#include <deque>

namespace mlir::ingot::batch {

/// An elementwise op or a short sum, of static size, whose result only ends up
/// in pieces.
struct SmallOp {
  Value result;
  Nest nest;
  /// Roughly the cycles of one vector, with those of the small ops before it.
  int64_t cost;
  /// Whether several jobs need the same elements, or a job has no room for it.
  bool isShared = false;

  /// Returns whether computing an element again is no worse than storing it.
  bool isCheap() const;
};

/// If `scalar` is an element at a fixed place, returns that as a view.
std::optional<View> getFixedElement(Value scalar);

/// Returns the uses of `tensor` and of its views, by ops other than views.
SmallVector<OpOperand *> getUsesThroughViews(Value tensor);

/// Finds the small ops of a block, in two passes over it.
class SmallOps {
public:
  explicit SmallOps(Block &block);

  /// Returns the small op that produces `tensor`, or null.
  const SmallOp *lookup(Value tensor) const { return ops.lookup(tensor); }

  /// Returns whether `use` makes its tensor a piece.
  bool isPiece(OpOperand &use) const {
    return assemblies.contains(use.getOwner());
  }

  /// Leaves the op that produces `tensor` to a kernel of its own.
  void forget(Value tensor) { ops.erase(tensor); }

private:
  void findCandidates(Block &block);
  void findReaders();

  std::deque<SmallOp> candidates;
  DenseMap<Value, SmallOp *> ops;
  /// The block's terminator counts as one.
  DenseSet<Operation *> assemblies;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_SMALLOPS_H
