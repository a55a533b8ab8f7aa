//===- Interpolation.h - The matrices of Winograd's algorithm ---*- C++ -*-===//

#ifndef INGOT_LIB_TILE_INTERPOLATION_H
#define INGOT_LIB_TILE_INTERPOLATION_H

#include "ingot/Nest/Convolution.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// A small constant matrix, row by row.
using Coefficients = SmallVector<SmallVector<double>>;

/// Along one axis, a patch of results is `result * ((image * d) . (filter *
/// g))`, where `d` holds its inputs, `g` the taps, and `.` multiplies element
/// by element.
struct Interpolation {
  Coefficients image;
  Coefficients filter;
  Coefficients result;

  /// Returns the matrices for a patch of `results`, which is at most
  /// `slide.getLongestPatch()`.
  static Interpolation of(const Slide &slide, int64_t results);
};

/// Builds the product of `matrix` and the f32 `column`.
SmallVector<Value> buildLinearMap(ImplicitLocOpBuilder &b, Coefficients matrix,
                                  ValueRange column);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_INTERPOLATION_H
