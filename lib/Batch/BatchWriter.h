//===- BatchWriter.h - Cases as an ingot.batch ------------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_BATCHWRITER_H
#define INGOT_LIB_BATCH_BATCHWRITER_H

#include "Cases.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot::batch {

/// Builds a batch that runs `cases`, with its table and its constants.
FailureOr<BatchOp> writeBatch(OpBuilder &b, Location loc, TypeRange results,
                              ArrayRef<Case> cases);

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_BATCHWRITER_H
