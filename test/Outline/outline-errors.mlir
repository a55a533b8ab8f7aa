// RUN: ingot-opt %s --ingot-outline --verify-diagnostics

func.func @size_from_data(%x: tensor<12xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  // expected-error @+1 {{the size of axis 0 of this 'tensor<?x?xf32>' depends on data, which is not supported}}
  %0 = ingot.fused {
    %r = tensor.reshape %x(%shape) : (tensor<12xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    ingot.yield %r : tensor<?x?xf32>
  } : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
