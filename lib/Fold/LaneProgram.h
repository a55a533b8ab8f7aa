//===- LaneProgram.h - Scalar code on blocks of scalars ---------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_LANEPROGRAM_H
#define INGOT_LIB_FOLD_LANEPROGRAM_H

#include "Elements.h"

namespace mlir::ingot {

/// Straight-line scalar code, translated once into a list of steps. Each step
/// computes one scalar for a block of iterations.
class LaneProgram {
public:
  using Step = std::function<void(MutableArrayRef<Lane>)>;

  /// `known` holds the tensors that the code may extract from.
  explicit LaneProgram(const KnownTensors &known) : known(known) {}

  /// Returns the block of `scalar`, or null if it is neither a constant nor has
  /// been added.
  Lane *getBlock(Value scalar);

  /// Adds a block that the caller fills.
  Lane *addBlock(Value scalar);

  /// Each of these adds a block and the step that fills it. They fail for an
  /// empty step, and for an op that cannot be run.
  LogicalResult addStep(Value scalar, const Step &step);
  LogicalResult addOp(Operation *op);

  /// Runs the steps on `count` lanes. Fails if an index was out of range.
  LogicalResult run(size_t count);

private:
  Step compileExtract(Value tensor, ArrayRef<const Lane *> indices);
  Step compileOp(Operation *op);

  const KnownTensors &known;
  DenseMap<Value, std::unique_ptr<std::array<Lane, kLanes>>> blocks;
  SmallVector<std::pair<Lane *, Step>> steps;
  bool outOfRange = false;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_LANEPROGRAM_H
