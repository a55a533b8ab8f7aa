//===- Builder.h - What ONNX ops are lowered with ---------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_BUILDER_H
#define INGOT_LIB_ONNX_BUILDER_H

#include "ingot/Lowering/TensorBuilder.h"

namespace mlir::ingot::from_onnx {
using namespace lowering;
} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_BUILDER_H
