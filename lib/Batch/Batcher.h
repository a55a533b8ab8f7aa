//===- Batcher.h - From pieces to batches -----------------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_BATCHER_H
#define INGOT_LIB_BATCH_BATCHER_H

#include "Job.h"
#include "Pieces.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot::batch {

/// The fewest tensors that an earlier batch stores for a later one. With fewer,
/// they are more likely the steps of one long chain than independent blocks.
constexpr size_t kMinStoredTensors = 8;

/// A tensor that a batch may produce.
struct Output {
  Value tensor;
  /// The only use that gets the batch's result. If it is null, all do.
  OpOperand *use;
  SmallVector<Piece, 0> pieces;
};

/// Builds the batches of one block, in their order. It erases nothing: what a
/// batch has taken over is left with no use.
class Batcher {
public:
  explicit Batcher(Block &block) : ops(block) {}

  /// Returns whether the job of `piece` would do more than copy it.
  bool isComputed(const Piece &piece) const;

  /// Returns whether only small ops and pieces read `tensor`.
  bool staysInJobs(Value tensor) const;

  Job getJob(const Piece &piece) const;

  /// Returns the tensors that the batches for `output` would take one by one.
  DenseSet<Value> findOperands(const Output &output) const;

  /// Lets an earlier batch assemble `output` if a later one reads it.
  void offer(const Output &output) { offered[output.tensor] = &output; }

  /// Replaces `outputs` with a batch before `position`.
  LogicalResult replace(ArrayRef<Output> outputs, Operation *position);

private:
  /// The jobs that produce one tensor. Where two overlap, the first counts.
  struct Product {
    Value tensor;
    SmallVector<Job, 0> jobs;
  };
  using Level = SmallVector<Product, 0>;

  Product getProduct(const Output &output) const;
  SmallVector<Level> findEarlierLevels(const Level &last);
  FailureOr<BatchOp> write(OpBuilder &b, Location loc, Level &level,
                           TypeRange results);
  LogicalResult store(OpBuilder &b, Location loc, Level &level);

  SmallOps ops;
  DenseMap<Value, const Output *> offered;
  /// Where batches have left the tensors that they took over.
  DenseMap<Value, Origin> moved;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_BATCHER_H
