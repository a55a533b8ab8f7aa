//===- Legality.h - What a schedule may say ---------------------*- C++ -*-===//

#ifndef INGOT_SCHEDULE_LEGALITY_H
#define INGOT_SCHEDULE_LEGALITY_H

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// Returns whether `nest` is a softmax that can scale one row in its result
/// while it exponentiates the next, with vectors along `vectorLoop`.
bool canOverlapRows(const Nest &nest, int64_t vectorLoop);

/// Returns the columns in a panel of the weights that a CPU's kernel reads.
int64_t getPanelWidth(ScheduleAttr schedule);

/// Returns whether `schedule`, which may have been edited, is one for `nest`.
bool suits(ScheduleAttr schedule, const Nest &nest);

} // namespace mlir::ingot

#endif // INGOT_SCHEDULE_LEGALITY_H
