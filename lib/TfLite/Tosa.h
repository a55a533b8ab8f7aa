//===- Tosa.h - TOSA ops on tensors of symbolic sizes -----------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_TOSA_H
#define INGOT_LIB_TFLITE_TOSA_H

#include "Quantization.h"

namespace mlir::ingot::from_tflite {

/// Returns the type of the result of a TOSA op.
RankedTensorType getResultType(TensorBuilder &b, ArrayRef<Extent> shape,
                               Type element);

/// Returns the result of the TOSA op `op` with the sizes of `shape`, which its
/// type may not tell. An op that reads `input` as unsigned is marked so.
Tensor adoptResult(TensorBuilder &b, Operation *op, Tensor input,
                   ArrayRef<Extent> shape, Type element);

/// Builds a vector of one element, such as a zero point.
Value buildSingleton(TensorBuilder &b, Type element, double number);

/// Builds the elementwise TOSA op `name`, which computes `formula`. Where TOSA
/// will not do, or `name` is empty, this builds the formula instead.
Tensor buildElementwise(TensorBuilder &b, StringRef name,
                        ArrayRef<Tensor> inputs,
                        TensorBuilder::Formula formula);

Tensor buildClamp(TensorBuilder &b, Tensor x, Bounds bounds);

/// Applies `function` to bytes through a table of its results.
Tensor buildTable(TensorBuilder &b, Tensor x, const Quantization &output,
                  function_ref<float(int32_t)> function);

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_TOSA_H
