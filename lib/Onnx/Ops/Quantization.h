//===- Quantization.h - Linear quantisation ---------------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_QUANTIZATION_H
#define INGOT_LIB_ONNX_OPS_QUANTIZATION_H

#include "../Node.h"

namespace mlir::ingot::from_onnx {

/// Integers that stand for `(steps - zero) * scale`. `zero` may be absent.
struct Quantized {
  Tensor steps, scale, zero;
};

/// Returns `x` as integers of type `element`, after a division in `precision`.
/// `scale` and `zero` broadcast to `x`, and `zero` may be absent.
Tensor quantize(TensorBuilder &b, Tensor x, Tensor scale, Tensor zero,
                Type element, Type precision);

/// Returns the floats of type `element` that `x` stands for.
Tensor dequantize(TensorBuilder &b, const Quantized &x, Type element);

/// Quantises `x` to unsigned bytes that span its own range, and zero.
Quantized quantizeDynamically(TensorBuilder &b, Tensor x);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_QUANTIZATION_H
