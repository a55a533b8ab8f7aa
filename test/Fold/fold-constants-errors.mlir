// RUN: ingot-opt %s --ingot-normalize --ingot-fold-constants --verify-diagnostics

func.func @elided() -> tensor<4xf32> {
  // expected-error @below {{the model does not hold the data of dense_resource<absent>}}
  %w = ingot.weight <type = tensor<4xf32>, data = dense_resource<absent> : tensor<4xf32>>
  %y = arith.negf %w : tensor<4xf32>
  return %y : tensor<4xf32>
}
