// RUN: ingot-opt %s --split-input-file --ingot-tile --verify-diagnostics

// expected-error @+1 {{does not suit the kernel "wrong_kind"}}
func.func private @wrong_kind(%x: tensor<6x100xf32>) -> tensor<6x100xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1>} {
  %0 = ingot.softmax %x axis 1 : tensor<6x100xf32>
  return %0 : tensor<6x100xf32>
}

// -----

// expected-error @+1 {{does not suit the kernel "no_such_loop"}}
func.func private @no_such_loop(%x: tensor<6x100xf32>) -> tensor<6x100xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 2>} {
  %0 = ingot.softmax %x axis 1 : tensor<6x100xf32>
  return %0 : tensor<6x100xf32>
}
