//===- Narrow.h - Fitting wide data to a narrower type ----------*- C++ -*-===//

#ifndef INGOT_RUNTIME_NARROW_H
#define INGOT_RUNTIME_NARROW_H

#include "ingot/Runtime/Tensor.h"

namespace mlir::ingot::runtime {

/// Returns whether both types are floats or both are integers, `bool` among
/// them, and `to` is the narrower. NumPy's default integer may also be
/// unsigned.
bool canNarrow(const ElementType &from, const ElementType &to);

struct Narrowed {
  Tensor tensor;
  /// How many finite floats became infinite.
  size_t overflows = 0;
};

/// Rounds floats to the nearest, ties to even. Throws if an integer does not
/// fit.
Narrowed narrow(const Tensor &source, const ElementType &to);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_NARROW_H
