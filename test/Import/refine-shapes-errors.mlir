// RUN: ingot-opt %s --ingot-refine-shapes --verify-diagnostics

// expected-error @below {{cannot infer the rank of output 0}}
func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}
