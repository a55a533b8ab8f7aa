//===- RegisterTile.h - The cost model of register tiles --------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_REGISTERTILE_H
#define INGOT_LIB_SCHEDULE_REGISTERTILE_H

#include "ingot/Analysis/Extent.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// Enough steps in one turn of the reduction loop to hide the loop's own cost.
constexpr int64_t kStepsPerTurn = 4;

/// A block of accumulators: `rows` by `vectors` vectors.
struct RegisterTile {
  int64_t rows = 1;
  int64_t vectors = 1;
};

/// A reduction, as far as the choice of its register tile goes.
struct TileProblem {
  Extent rows;
  Extent columns;
  int64_t lanes;
  /// How many operands each step loads once a row, once a vector, and once for
  /// each accumulator.
  int64_t rowOperands = 1;
  int64_t vectorOperands = 1;
  int64_t tileOperands = 0;
  /// Whether the last tile is as wide as the others, however few columns
  /// remain.
  bool padsColumns = false;
};

/// Returns the tile that takes the fewest cycles over `problem`.
RegisterTile chooseRegisterTile(const TileProblem &problem,
                                const Target &target);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_REGISTERTILE_H
