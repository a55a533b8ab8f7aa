//===- DeferredTail.h - A long tail after a stripe of tiles -----*- C++ -*-===//
//
// A GELU or a SiLU is one long chain of dependent instructions, and a core
// looks ahead over only two or three. So the sums of a stripe wait in scratch,
// and the tail then runs on several vectors at once, instruction by
// instruction. Beside a register tile there would be no room for that.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_TILE_DEFERREDTAIL_H
#define INGOT_LIB_TILE_DEFERREDTAIL_H

#include "KernelBuilder.h"

namespace mlir::ingot {

class DeferredTail {
public:
  /// Adds scratch for the sums of `stripe`, if the tail of `nest` gains by it.
  static std::optional<DeferredTail> of(KernelBuilder &b, const Nest &nest,
                                        ScheduleAttr schedule,
                                        const Tile &stripe);

  /// Stores the `sums` of one register tile of the stripe.
  void park(const Tile &tile, VectorPlan plan, const Access &sums) const;

  /// Builds the tail of the whole stripe.
  void finish() const;

private:
  DeferredTail(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
               Tile stripe, Access parked)
      : b(b), nest(nest), schedule(schedule), stripe(std::move(stripe)),
        parked(std::move(parked)) {}

  KernelBuilder &b;
  const Nest &nest;
  ScheduleAttr schedule;
  Tile stripe;
  Access parked;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_DEFERREDTAIL_H
