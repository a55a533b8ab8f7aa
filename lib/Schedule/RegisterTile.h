//===- RegisterTile.h - The cost model of register tiles --------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_REGISTERTILE_H
#define INGOT_LIB_SCHEDULE_REGISTERTILE_H

#include "ingot/Analysis/Extent.h"
#include "ingot/Schedule/VectorDemand.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// Enough steps in one turn of the reduction loop to hide the loop's own cost.
constexpr int64_t kStepsPerTurn = 4;

/// A block of accumulators: `rows` by `vectors` vectors of `lanes`. If those
/// are scalable, `vectors` only gives the width of a panel, which one vector
/// walks.
struct RegisterTile {
  int64_t rows = 1;
  int64_t vectors = 1;
  int64_t lanes = 1;
};

/// A reduction, as far as the choice of its register tile goes.
struct TileProblem {
  Extent rows;
  Extent columns;
  /// The lanes of a vector, or the most that a scalable one may have.
  int64_t lanes;
  /// How many operands each step loads once a row, once a vector, and once for
  /// each accumulator.
  int64_t rowOperands = 1;
  int64_t vectorOperands = 1;
  int64_t tileOperands = 0;
  /// Whether the last tile is as wide as the others, however few columns
  /// remain.
  bool padsColumns = false;
  /// What the work on one accumulator needs, that one included.
  VectorDemand demand;
};

/// Returns the tile that takes the fewest cycles over `problem`.
RegisterTile chooseRegisterTile(const TileProblem &problem,
                                const Target &target);

/// The same where the vectors are scalable.
RegisterTile chooseScalableTile(const TileProblem &problem,
                                const Target &target);

/// Returns how many of `columns` to store together, for scalable vectors of
/// `lanes` to walk in strips.
int64_t choosePanelWidth(const Extent &columns, int64_t lanes);

/// Adds up the cycles of the stripes, of at most `height`, that cover `rows`.
double sumOverStripes(const Extent &rows, int64_t height,
                      function_ref<double(int64_t)> getStripeCycles);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_REGISTERTILE_H
