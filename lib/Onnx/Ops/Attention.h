//===- Attention.h - Scaled dot-product attention ---------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_ATTENTION_H
#define INGOT_LIB_ONNX_OPS_ATTENTION_H

#include "../Node.h"

namespace mlir::ingot::from_onnx {

/// Returns `[batch, length, heads * size]` as `[batch, heads, length, size]`.
Tensor splitHeads(TensorBuilder &b, Tensor x, int64_t heads);
Tensor mergeHeads(TensorBuilder &b, Tensor x);

/// The steps of attention, in the compute type. Where only the last is used,
/// raising makes one kernel of them.
struct AttentionSteps {
  Tensor scaled, capped, biased, weights, result;
};

/// The operands have their heads split, and groups of queries may share a head
/// of keys and values. `bias` may be null. A `scale` of zero is the usual one,
/// and a `cap` of zero is none.
AttentionSteps attend(TensorBuilder &b, Tensor query, Tensor key, Tensor value,
                      Tensor bias, double scale, double cap = 0);

/// Returns the sum of two biases, either of which may be null.
Tensor addBiases(TensorBuilder &b, Tensor lhs, Tensor rhs);

/// Returns a bias that is zero where `isVisible`, and `hidden` elsewhere.
Tensor toBias(TensorBuilder &b, Tensor isVisible, Type element, double hidden);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_ATTENTION_H
