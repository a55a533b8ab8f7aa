//===- Norms.h - Normalisations ---------------------------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_NORMS_H
#define INGOT_LIB_ONNX_OPS_NORMS_H

#include "../Builder.h"

namespace mlir::ingot::from_onnx {

/// Returns `x * scale + bias` as `element`. The bias may be null.
Tensor scaleAndShift(TensorBuilder &b, Type element, Tensor x, Tensor scale,
                     Tensor bias);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_NORMS_H
