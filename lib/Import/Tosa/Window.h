//===- Window.h - Windows that slide over an image --------------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSA_WINDOW_H
#define INGOT_LIB_IMPORT_TOSA_WINDOW_H

#include "TosaBuilder.h"

namespace mlir::ingot::from_tosa {

/// The window of a convolution or a pooling. An image has a batch axis, the
/// axes that the window slides along, and a channel axis.
struct Window {
  SmallVector<int64_t> sizes;
  ArrayRef<int64_t> strides;
  ArrayRef<int64_t> dilations;
  /// A low and a high amount for each axis that the window slides along.
  ArrayRef<int64_t> padding;

  /// Returns the batch size of `image`, and the number of the window's
  /// positions along each axis.
  FailureOr<Shape> getPositions(TosaBuilder &b, Value image) const;

  /// Returns the access to `image`, padded with `scalar`, by loops that start
  /// with those positions and end with the window's, from `firstWindowLoop` on.
  Access read(TosaBuilder &b, Value image, Value scalar, size_t firstWindowLoop,
              AffineExpr channel) const;
};

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_WINDOW_H
