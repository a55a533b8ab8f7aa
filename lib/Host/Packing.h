//===- Packing.h - Offsets for buffers with known lifetimes -----*- C++ -*-===//

#ifndef INGOT_LIB_HOST_PACKING_H
#define INGOT_LIB_HOST_PACKING_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::ingot {

/// A buffer that is in use from the time `first` up to and including `last`.
struct LiveBuffer {
  int64_t size;
  int64_t first;
  int64_t last;
};

struct BufferPacking {
  /// The offset of each buffer, which is a sum of the sizes of others.
  SmallVector<int64_t> offsets;
  int64_t size = 0;
};

/// Places `buffers` so that those in use at the same time do not overlap: the
/// largest first, each in the tightest gap. Of equal gaps it takes the lowest,
/// so that a chain of kernels keeps returning to memory that is still in cache.
BufferPacking packBuffers(ArrayRef<LiveBuffer> buffers);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_PACKING_H
