//===- StridedSpan.h - How far strides reach --------------------*- C++ -*-===//

#ifndef INGOT_DIALECT_STRIDEDSPAN_H
#define INGOT_DIALECT_STRIDEDSPAN_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::ingot {

/// The lowest and the highest position of some strided elements.
struct StridedSpan {
  int64_t first;
  int64_t last;

  /// No size may be zero. A stride may be negative.
  static StridedSpan of(int64_t offset, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> strides) {
    StridedSpan span{offset, offset};
    for (auto [size, stride] : llvm::zip(sizes, strides))
      (stride < 0 ? span.first : span.last) += (size - 1) * stride;
    return span;
  }
};

} // namespace mlir::ingot

#endif // INGOT_DIALECT_STRIDEDSPAN_H
