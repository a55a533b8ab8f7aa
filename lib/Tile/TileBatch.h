//===- TileBatch.h - Batches of small computations --------------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_TILEBATCH_H
#define INGOT_LIB_TILE_TILEBATCH_H

#include "KernelBuilder.h"
#include "ingot/Tile/FindBatch.h"

namespace mlir::ingot {

/// Tiles `batch`. `buffers` has the buffer of each of its tensors.
void tileBatch(KernelBuilder &b, BatchOp batch, const IRMapping &buffers,
               ScheduleAttr schedule);

/// Builds `write`, whose reads are loads by now, as tiles that go to `buffer`.
void tileBatchRow(KernelBuilder &b, BatchWriteOp write, Value buffer,
                  ScheduleAttr schedule);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_TILEBATCH_H
