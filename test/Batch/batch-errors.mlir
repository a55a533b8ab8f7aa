// RUN: ingot-opt %s --ingot-normalize --ingot-batch --verify-diagnostics

func.func @missing_weight(%x: tensor<2xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{the model does not hold the data of dense_resource<gone>}}
  %w = ingot.weight <type = tensor<2xf32>, data = dense_resource<gone> : tensor<2xf32>>
  %0 = arith.mulf %x, %w : tensor<2xf32>
  %y = tensor.concat dim(0) %0, %0, %0, %0
      : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
