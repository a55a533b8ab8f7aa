//===- SharedPanels.cpp - One layout of weights for a fleet ---------------===//
//
// A schedule depends only on the nest and the target, so a level can work out
// what another has chosen, and the two need not wait for each other.
//
//===----------------------------------------------------------------------===//

#include "SharedPanels.h"

#include "ingot/Target/Fleet.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `s` reads a weight from panels that can be cut into strips.
/// A strip of grouped bytes would use half of each cache line that it loads.
static bool readsPlainPanels(const Schedule &s, const Nest &nest) {
  return (s.kind == KernelKind::Contraction ||
          s.kind == KernelKind::Winograd) &&
         s.group == 1 &&
         llvm::any_of(nest.head.reads, [&](const Element &read) {
           return canPackWeight(nest, read.access, s.vectorLoop);
         });
}

Schedule
ingot::scheduleOnSharedPanels(const Nest &nest, const Target &target,
                              function_ref<Schedule(const Target &)> choose) {
  Schedule own = choose(target);
  std::optional<Target> best = findBetterLevel(nest.anchor);
  if (!best || !readsPlainPanels(own, nest))
    return own;
  Schedule theirs = choose(*best);
  if (theirs.kind != own.kind || theirs.vectorLoop != own.vectorLoop ||
      theirs.group != own.group)
    return own;

  Target sharing = target;
  int64_t width = sharing.sharedPanelWidth = theirs.lanes * theirs.vectors;
  Schedule s = choose(sharing);
  if (s.kind != own.kind || width % (s.lanes * s.vectors) != 0)
    return own;
  s.panelWidth = width;
  // A task takes whole panels, so that what one strip loads ahead serves the
  // next.
  s.taskColumns =
      width * llvm::divideNearest(std::max(s.taskColumns, width), width);
  return s;
}
