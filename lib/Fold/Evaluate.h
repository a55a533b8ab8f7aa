//===- Evaluate.h - Running ops at compile time -----------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_EVALUATE_H
#define INGOT_LIB_FOLD_EVALUATE_H

#include "Elements.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {

/// Each of these returns the elements of the op's one result, which must have a
/// static shape and a type that fits a lane. It fails for an op that it cannot
/// run, and for one whose run would report an error.
std::optional<Bytes> evaluate(linalg::GenericOp op, const KnownTensors &known);
std::optional<Bytes> evaluate(tensor::PadOp op, const KnownTensors &known);
std::optional<Bytes> evaluate(tensor::ConcatOp op, const KnownTensors &known);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_EVALUATE_H
