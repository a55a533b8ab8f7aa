//===- Fleet.h - One output for several processors --------------*- C++ -*-===//
//
// A fleet is a target that stands for several others, its levels. From the
// schedule on, its module holds one whole module for each level. Until then it
// has the figures of the least.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_TARGET_FLEET_H
#define INGOT_TARGET_FLEET_H

#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// The one fleet, by the name that `--target` takes.
constexpr StringLiteral kX86Fleet = "x86-64";

inline bool isFleet(const Target &target) { return target.name == kX86Fleet; }

/// Returns the levels of the fleet, the best first. A processor that runs one
/// of them runs all that follow.
SmallVector<Target, 0> getFleetLevels();

/// Returns the modules in the `module` of a fleet, the best first, or `module`
/// itself for any other target. Reports a fleet that has not been forked.
FailureOr<SmallVector<ModuleOp>> findLevels(ModuleOp module);

/// Returns the level that this machine would run, and with a `cpu` in place of
/// every level's own, the best. Any other target has only `module` itself.
FailureOr<ModuleOp> findHostLevel(ModuleOp module, StringRef cpu = "");

/// Returns whether `op` is in the module of a fleet's level.
bool isInFleet(Operation *op);

} // namespace mlir::ingot

#endif // INGOT_TARGET_FLEET_H
