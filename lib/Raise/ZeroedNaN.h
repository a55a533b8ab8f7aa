//===- ZeroedNaN.h - Recognising where(isnan(x), 0, x) ----------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_ZEROEDNAN_H
#define INGOT_LIB_RAISE_ZEROEDNAN_H

#include "ingot/Analysis/View.h"

namespace mlir::ingot {

/// If `tensor` is `x` with zeros in place of NaN, and `x` serves nothing else,
/// returns the element of `x` for each element of `tensor`.
std::optional<View> matchZeroedNaN(Value tensor);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_ZEROEDNAN_H
