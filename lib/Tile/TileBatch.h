//===- TileBatch.h - Batches of small computations --------------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_TILEBATCH_H
#define INGOT_LIB_TILE_TILEBATCH_H

#include "KernelBuilder.h"
#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// Returns the batch that is all that `body` computes, if it can be tiled.
BatchOp findBatch(Block &body);

/// Tiles `batch`. `buffers` has the buffer of each of its tensors.
void tileBatch(KernelBuilder &b, BatchOp batch, const IRMapping &buffers,
               ScheduleAttr schedule);

/// Builds `write`, whose reads are loads by now, as tiles that go to `buffer`.
void tileBatchRow(KernelBuilder &b, BatchWriteOp write, Value buffer,
                  ScheduleAttr schedule);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_TILEBATCH_H
