//===- Replacement.h - Put new groups in place of one -----------*- C++ -*-===//

#ifndef INGOT_LIB_SPLIT_REPLACEMENT_H
#define INGOT_LIB_SPLIT_REPLACEMENT_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Calls `visit` on each group in `scope` that is a nest, and is neither
/// scheduled nor split yet. If one returns true, erases what is left unused.
void visitGroups(Operation *scope,
                 function_ref<bool(FusedOp, const Nest &)> visit);

/// Replaces `fused` with the groups that `buildSplit` builds, the last of which
/// it returns. Unless `buildCondition` gives a constant, the host chooses
/// between them and the original. Returns whether it could.
bool replaceGroup(FusedOp fused,
                  function_ref<OpFoldResult(OpBuilder &)> buildCondition,
                  function_ref<FusedOp(OpBuilder &)> buildSplit);

} // namespace mlir::ingot

#endif // INGOT_LIB_SPLIT_REPLACEMENT_H
