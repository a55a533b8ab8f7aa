//===- Window.h - Windows that slide over an image --------------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_OPS_WINDOW_H
#define INGOT_LIB_TFLITE_OPS_WINDOW_H

#include "../Node.h"

namespace mlir::ingot::from_tflite {

/// An image that is ready for a TOSA op, and what a window makes of it.
struct Placement {
  Tensor image;
  /// The padding that is left to the op: low and high for each spatial axis.
  Axes pads;
  /// All the padding before each spatial axis.
  Shape low;
  /// The batch, and the number of positions along each spatial axis.
  Shape positions;

  /// Returns the image with strided sizes hidden, since TOSA's verifiers demand
  /// that a window end with the image, and TFLite drops what is left over.
  Value getOperand(TensorBuilder &b, ArrayRef<int64_t> strides) const;
};

/// The window of a convolution or a pooling, with an entry for each spatial
/// axis.
struct Window {
  Window(Axes sizes, Axes strides, Axes dilations, schema::Padding padding);

  /// Padding that depends on a dynamic size is added here, as `padding`.
  Placement place(TensorBuilder &b, Tensor image, double padding) const;

  Axes sizes, strides, dilations;
  bool isSame;
};

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_OPS_WINDOW_H
