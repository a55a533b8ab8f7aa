//===- SmallOps.h - The ops that jobs may take over -------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_SMALLOPS_H
#define INGOT_LIB_BATCH_SMALLOPS_H

#include "ingot/Nest/Nest.h"

#include <deque>

namespace mlir::ingot::batch {

/// The most elements of a small op. Past this its operands outgrow L2, and a
/// tuned kernel's blocking is worth more than the copy that a job saves.
constexpr int64_t kMaxSmallElements = 1 << 16;

/// An elementwise op or a short sum, of static size, whose result only ends up
/// in pieces.
struct SmallOp {
  Value result;
  Nest nest;
  /// Orders the ops as their block does.
  int64_t position;
  /// Roughly the cycles of one vector, with those of the small ops before it.
  int64_t cost;
  /// Whether several jobs need it, or the one that does is full.
  bool isShared = false;

  /// Returns whether computing an element again is no worse than storing it.
  bool isCheap() const;
};

/// If `scalar` is an element at a fixed place, returns that as a view.
std::optional<View> getFixedElement(Value scalar);

/// Finds the small ops of a block, in two passes over it.
class SmallOps {
public:
  explicit SmallOps(Block &block);

  /// Returns the small op that produces `tensor`, or null.
  const SmallOp *lookup(Value tensor) const { return ops.lookup(tensor); }

  /// Leaves the op that produces `tensor` to a kernel of its own.
  void forget(Value tensor) { ops.erase(tensor); }

private:
  void findCandidates(Block &block);
  void findReaders();

  std::deque<SmallOp> candidates;
  DenseMap<Value, SmallOp *> ops;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_SMALLOPS_H
