//===- BufferOps.h - Ops on memrefs become ops on tensors -------*- C++ -*-===//

#ifndef INGOT_LIB_NORMALIZE_BUFFEROPS_H
#define INGOT_LIB_NORMALIZE_BUFFEROPS_H

#include "BufferContents.h"

namespace mlir::ingot {

/// Builds at `b` what `op` does to `contents`, and replaces those of its
/// results that are no memrefs. Returns false if it does not know the op.
bool raiseBufferOp(ImplicitLocOpBuilder &b, BufferContents &contents,
                   Operation *op);

} // namespace mlir::ingot

#endif // INGOT_LIB_NORMALIZE_BUFFEROPS_H
