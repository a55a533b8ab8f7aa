// RUN: ingot-opt %s --split-input-file --ingot-check-model --verify-diagnostics \
// RUN:   --allow-unregistered-dialect

func.func @main(%x: tensor<4xf32>) {
  // expected-error @below {{the model has ops that cannot be compiled: memref.alloc (1), stablehlo.abs (2), tosa.custom (1)}}
  %0 = "stablehlo.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "stablehlo.abs"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.custom %1 {operator_name = "f", domain_name = "d", implementation_attrs = ""}
      : (tensor<4xf32>) -> tensor<4xf32>
  %3 = memref.alloc() : memref<4xf32>
  return
}

// -----

// expected-error @below {{'tensor<4294967296x4294967296xf32>' is too large for any memory}}
func.func @main(%x: tensor<4294967296x4294967296xf32>) {
  return
}

// -----

func.func @main(%x: tensor<4xf32>) {
  // expected-error @below {{tensors of 'f8E5M2' are not supported}}
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf8E5M2>
  return
}

// -----

func.func @main(%x: tensor<4xf32>, %at: tensor<2x1xindex>) {
  // expected-error @below {{the model has ops that cannot be compiled: tensor.gather (1)}}
  %0 = tensor.gather %x[%at] gather_dims([0]) : (tensor<4xf32>, tensor<2x1xindex>) -> tensor<2x1xf32>
  return
}
