//===- FindBatch.h - The batch that is a whole kernel -----------*- C++ -*-===//

#ifndef INGOT_TILE_FINDBATCH_H
#define INGOT_TILE_FINDBATCH_H

#include "ingot/Dialect/IngotOps.h"

namespace mlir::ingot {

/// Returns the batch that is all that `body` computes, if it can be tiled.
BatchOp findBatch(Block &body);

} // namespace mlir::ingot

#endif // INGOT_TILE_FINDBATCH_H
