//===- Products.h - Sums of products ----------------------------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_OPS_PRODUCTS_H
#define INGOT_LIB_TFLITE_OPS_PRODUCTS_H

#include "../Node.h"

namespace mlir::ingot::from_tflite {

/// The operands of a product, as bytes or as reals.
struct Factors {
  /// Reads the inputs of `node` with these indices. The bias may be absent.
  Factors(const Node &node, size_t input, size_t weights, size_t bias);
  /// Takes reals. The bias may be null.
  Factors(Tensor input, Tensor weights, Tensor bias);

  bool isBytes() const { return !input.isFloat(); }

  /// Builds the TOSA convolution `name` on `image`, which stands for the input.
  /// `shape` is that of the result, and `attributes` say where its window goes.
  Tensor convolve(TensorBuilder &b, StringRef name, Value image,
                  ArrayRef<Extent> shape,
                  ArrayRef<std::pair<StringRef, Axes>> attributes) const;

  /// Multiplies rows by the transposed matrix of weights, and adds the bias.
  Tensor applyLinear(TensorBuilder &b) const;

  /// Sets the output of `node` from the sums, whose channels are last.
  void finish(Node &node, TensorBuilder &b, Tensor sums,
              schema::Activation activation,
              Rounding rounding = Rounding::Twice) const;

  Tensor input, weights, bias;
  Quantization inputQuantization, weightQuantization;
  int32_t inputZero = 0, weightZero = 0;
};

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_OPS_PRODUCTS_H
