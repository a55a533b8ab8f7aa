//===- Grouping.h - Decide what fuses ---------------------------*- C++ -*-===//

#ifndef INGOT_LIB_FUSE_GROUPING_H
#define INGOT_LIB_FUSE_GROUPING_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Ops that will be one kernel, which can stand where the last of them does.
struct Group {
  Nest nest;
  SmallVector<Operation *> members;
};

/// Puts each op of `block` that is a nest in a group. A group's writes are the
/// results that something outside it uses.
SmallVector<Group, 0> formGroups(Block &block);

} // namespace mlir::ingot

#endif // INGOT_LIB_FUSE_GROUPING_H
