//===- TiedWeights.h - Looking rows up in a packed weight -------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_TIEDWEIGHTS_H
#define INGOT_LIB_SCHEDULE_TIEDWEIGHTS_H

#include "mlir/IR/Operation.h"

namespace mlir::ingot {

/// Where `scope` only looks up rows of a table whose transpose is packed, makes
/// it read them from the panels, so that the table is stored once.
void shareTiedWeights(Operation *scope);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_TIEDWEIGHTS_H
