//===- Strips.h - Tiles that are narrower than their panels -----*- C++ -*-===//

#ifndef INGOT_LIB_TILE_STRIPS_H
#define INGOT_LIB_TILE_STRIPS_H

#include "KernelBuilder.h"
#include "ingot/Schedule/Legality.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot {

/// Returns how far a register tile's weights are from `column * depth`, where a
/// panel that began at its first `column` would be.
inline Extent buildStripShift(KernelBuilder &b, ScheduleAttr schedule,
                              const Offset &column, int64_t depth) {
  int64_t width = getPanelWidth(schedule);
  if (width == schedule.getLanes() * schedule.getVectors())
    return 0;
  Value inPanel =
      b.createOrFold<arith::RemUIOp>(column.buildValue(b, b.getLoc()),
                                     arith::ConstantIndexOp::create(b, width));
  return Extent::of(inPanel) * (1 - depth);
}

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_STRIPS_H
