//===- Lowerings.h - The lowering of each TOSA op ---------------*- C++ -*-===//
//
// A lowering gets an op whose tensor operands are ranked and already lowered.
// It returns the value of its result, whose type may be more or less static
// than the op's own, or else reports an error.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_IMPORT_TOSA_LOWERINGS_H
#define INGOT_LIB_IMPORT_TOSA_LOWERINGS_H

#include "TosaBuilder.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::ingot::from_tosa {

/// The values of an op that may have several results.
using Results = FailureOr<SmallVector<Value>>;

// Contraction.cpp
FailureOr<Value> lower(tosa::MatMulOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::Conv2DOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::Conv3DOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::DepthwiseConv2DOp op, TosaBuilder &b);

// ControlFlow.cpp
Results lower(tosa::IfOp op, TosaBuilder &b);
Results lower(tosa::WhileOp op, TosaBuilder &b);

// DataMovement.cpp
FailureOr<Value> lower(tosa::ConcatOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ConstOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::IdentityOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::PadOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReshapeOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReverseOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::SliceOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::TileOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::TransposeOp op, TosaBuilder &b);

// Elementwise.cpp. Refuses an op of another family, and one that has no meaning
// for its element type.
FailureOr<Value> lowerElementwise(Operation *op, TosaBuilder &b);

// Fourier.cpp
Results lower(tosa::FFT2dOp op, TosaBuilder &b);
Results lower(tosa::RFFT2dOp op, TosaBuilder &b);

// Indexing.cpp
FailureOr<Value> lower(tosa::GatherOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ScatterOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::TableOp op, TosaBuilder &b);

// Pooling.cpp
FailureOr<Value> lower(tosa::AvgPool2dOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::MaxPool2dOp op, TosaBuilder &b);

// Reduction.cpp
FailureOr<Value> lower(tosa::ArgMaxOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceAllOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceAnyOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceMaxOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceMinOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceProductOp op, TosaBuilder &b);
FailureOr<Value> lower(tosa::ReduceSumOp op, TosaBuilder &b);

// Resize.cpp
FailureOr<Value> lower(tosa::ResizeOp op, TosaBuilder &b);

// Scaling.cpp
FailureOr<Value> lower(tosa::RescaleOp op, TosaBuilder &b);

// Shapes.cpp. Returns the sizes in the `!tosa.shape` that `op` gives.
FailureOr<Shape> evaluateShape(Operation *op, TosaBuilder &b);

// TransposedConvolution.cpp
FailureOr<Value> lower(tosa::TransposeConv2DOp op, TosaBuilder &b);

} // namespace mlir::ingot::from_tosa

#endif // INGOT_LIB_IMPORT_TOSA_LOWERINGS_H
