//===- DotProductTile.h - Register tiles of dot products --------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_DOTPRODUCTTILE_H
#define INGOT_LIB_SCHEDULE_DOTPRODUCTTILE_H

#include "RegisterTile.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// A step of dot products has at least twice the instructions of another, so
/// fewer of them hide the cost of the loop.
constexpr int64_t kGroupsPerTurn = 2;

/// Returns how many terms of `nest`, a contraction with packed weights, one
/// instruction can add exactly into each lane along `columns`.
int64_t chooseGroup(const Nest &nest, int64_t columns, const Target &target);

/// Returns the best tile whose steps take a `group` of more than one term.
RegisterTile chooseDotProductTile(TileProblem problem, int64_t group,
                                  Target target);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_DOTPRODUCTTILE_H
