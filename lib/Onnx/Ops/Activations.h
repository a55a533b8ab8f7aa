//===- Activations.h - Activation functions ---------------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_OPS_ACTIVATIONS_H
#define INGOT_LIB_ONNX_OPS_ACTIVATIONS_H

#include "../Builder.h"

namespace mlir::ingot::from_onnx {

/// The attributes of an activation, for those that have any.
struct Coefficients {
  double alpha = 0, beta = 0;
};

/// A function of one element, which is an op, or a gate of a recurrent one.
struct Activation {
  StringLiteral name;
  Scalar (*apply)(Scalar x, Coefficients c);
  /// The attributes that give the coefficients, and their defaults.
  StringLiteral alpha = "", beta = "";
  Coefficients defaults = {};
};

/// Returns null if there is none of that name.
const Activation *findActivation(StringRef name);

Scalar sigmoid(Scalar x);

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_OPS_ACTIVATIONS_H
