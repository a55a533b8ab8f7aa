//===- Probes.h - Calls that mark each kernel's start -----------*- C++ -*-===//

#ifndef INGOT_PROFILE_PROBES_H
#define INGOT_PROFILE_PROBES_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace mlir::ingot {

class Nest;

/// The function that a probed model calls, which this library defines.
constexpr StringLiteral kProbeName = "ingot_probe";

/// One dispatch in the host function.
struct Site {
  /// The model's name for the node that the kernel is built around.
  std::string node;
  std::string kernel;
  /// The sizes of the kernel's loops: the result's, then those that it reduces.
  std::string loops;
};

/// Returns, for example, "?x768 over 3072".
std::string describeLoops(const Nest &nest);

/// Before each `ingot.fused` of a scheduled module, calls the probe with the
/// number of its site and the work that it is about to do. Before the end it
/// calls it with -1.
std::vector<Site> addProbes(ModuleOp module);

/// Fills in each site's kernel, once the module is outlined.
void nameKernels(ModuleOp module, MutableArrayRef<Site> sites);

} // namespace mlir::ingot

#endif // INGOT_PROFILE_PROBES_H
