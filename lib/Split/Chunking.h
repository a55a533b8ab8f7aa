//===- Chunking.h - Whether and where to cut a reduction --------*- C++ -*-===//

#ifndef INGOT_LIB_SPLIT_CHUNKING_H
#define INGOT_LIB_SPLIT_CHUNKING_H

#include "ingot/Nest/Nest.h"
#include "ingot/Split/Passes.h"

namespace mlir::ingot {

/// Decides from the shape of a softmax, a norm or a reduction.
class Chunking {
public:
  /// Returns nothing if a split can never pay, whatever the dynamic sizes are.
  static std::optional<Chunking> of(const Nest &nest,
                                    const SplitReductionsPassOptions &options);

  /// The loop to cut.
  int64_t getLoop() const { return loop; }

  /// Returns whether neighbouring rows lie side by side in memory.
  bool hasColumns() const { return columns > 1; }

  /// Builds an i1, or a constant, that says whether a split pays.
  OpFoldResult buildCondition(OpBuilder &b, Location loc) const;

  /// Builds the number of chunks for a softmax or a norm.
  OpFoldResult buildNumChunks(OpBuilder &b, Location loc) const;

  /// Returns how many iterations of the loop make a chunk of a plain reduction.
  /// It divides a static extent if any sensible number does.
  int64_t getChunkIterations() const;

private:
  /// A split pays with at least `length` elements in fewer than `rows` rows.
  struct Case {
    int64_t length;
    std::optional<int64_t> rows;
  };

  explicit Chunking(const SplitReductionsPassOptions &options)
      : options(options) {}

  SplitReductionsPassOptions options;
  int64_t loop = 0;
  Extent iterations;
  Extent rows;
  Extent length;
  /// How many rows lie side by side in memory, and so share a task.
  int64_t columns = 1;
  SmallVector<Case, 2> cases;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_SPLIT_CHUNKING_H
