//===- SharedPanels.cpp - One layout of weights for a fleet ---------------===//
//
// The least level packs its weights as it would alone, and the wider tile of a
// better level spans several of those panels. Each is then a stream of whole
// cache lines. The other way round, a narrow tile would skip lines in a wide
// panel, which hardware does not prefetch well.
//
// A schedule depends only on the nest and the target, so a level can work out
// what another has chosen, and the two need not wait for each other.
//
//===----------------------------------------------------------------------===//

#include "SharedPanels.h"

#include "ingot/Target/Fleet.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `s` reads a weight from panels that a tile can span.
static bool readsPlainPanels(const Schedule &s, const Nest &nest) {
  return s.kind == KernelKind::Contraction && s.group == 1 &&
         llvm::any_of(nest.head.reads, [&](const Element &read) {
           return canPackWeight(nest, read.access, s.vectorLoop);
         });
}

Schedule
ingot::scheduleOnSharedPanels(const Nest &nest, const Target &target,
                              function_ref<Schedule(const Target &)> choose) {
  Schedule own = choose(target);
  if (!readsPlainPanels(own, nest) || !isInFleet(nest.anchor))
    return own;
  auto chooseMultipleOf = [&](Target level, int64_t columns) {
    level.sharedPanelWidth = columns;
    return choose(level);
  };

  // No vector may straddle two panels.
  SmallVector<Target, 0> levels = getFleetLevels();
  Schedule least = chooseMultipleOf(
      levels.back(), chooseLanes(nest, own.vectorLoop, levels.front()));
  if (target == levels.back())
    return least;
  int64_t width = least.lanes * least.vectors;
  if (!readsPlainPanels(least, nest) || width % own.lanes != 0)
    return own;
  Schedule s = chooseMultipleOf(target, width);
  if (s.lanes * s.vectors % width != 0)
    return own;
  s.panelWidth = width;
  return s;
}
