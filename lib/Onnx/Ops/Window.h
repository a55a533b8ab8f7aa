//===- Window.h - Windows that slide over an image --------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_WINDOW_H
#define INGOT_LIB_ONNX_OPS_WINDOW_H

#include "../Node.h"

namespace mlir::ingot::from_onnx {

/// Where a window goes in one image.
struct Placement {
  /// For each spatial axis: the number of positions, and the padding.
  Shape positions, low, high;
};

/// The window of a convolution or a pooling, with an entry for each spatial
/// axis. `pads` has all the low amounts, and then the high ones.
struct Window {
  Axes sizes, strides, dilations, pads;
  StringRef autoPad = "NOTSET";
  bool roundsUp = false;

  /// Reads the attributes of `node`. A convolution gives its filters' `sizes`.
  static Window read(const Node &node, int64_t rank, ArrayRef<int64_t> sizes);

  int64_t getRank() const { return std::ssize(sizes); }
  int64_t getSpan(int64_t axis) const {
    return (sizes[axis] - 1) * dilations[axis] + 1;
  }

  /// `image` has its channels first, as in the model.
  Placement place(TensorBuilder &b, Tensor image) const;

  /// Returns the access to `image`, padded with `padding`, by loops over the
  /// batch and the positions, and over the window from `firstWindowLoop` on.
  Operand slide(TensorBuilder &b, Tensor image, const Placement &placement,
                Scalar padding, size_t firstWindowLoop,
                AffineExpr channel) const;
};

/// Returns the axes of an image of `rank` with the channels last.
Axes getChannelsLast(int64_t rank);

/// Builds the sums of a convolution, with channels last in memory. The zero
/// points are those of bytes: one for the image, and one or one for each
/// filter.
Tensor convolve(TensorBuilder &b, Tensor image, Tensor filters,
                const Window &window, int64_t groups, Tensor imageZero = {},
                Tensor filterZero = {});

/// Returns the window of a convolution `node` that has `filters`.
Window getFilterWindow(const Node &node, Tensor filters);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_WINDOW_H
