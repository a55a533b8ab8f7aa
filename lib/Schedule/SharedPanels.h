//===- SharedPanels.h - One layout of weights for a fleet -------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_SHAREDPANELS_H
#define INGOT_LIB_SCHEDULE_SHAREDPANELS_H

#include "Schedules.h"

namespace mlir::ingot {

/// Returns the schedule that `choose` gives `nest` for `target`. In a fleet,
/// the levels of a contraction agree on one width of panel where that costs no
/// speed, so that its weight is stored once.
Schedule scheduleOnSharedPanels(const Nest &nest, const Target &target,
                                function_ref<Schedule(const Target &)> choose);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_SHAREDPANELS_H
