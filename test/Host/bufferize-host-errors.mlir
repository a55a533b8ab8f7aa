// RUN: ingot-opt %s --split-input-file --ingot-bufferize-host --verify-diagnostics

#x = #ingot.port<name = "x", type = tensor<2x2xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#x], dimensions = []>} {
  func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    // expected-error @below {{expected only reshapes outside kernels}}
    %y = ingot.view %x offset [0] sizes [2, 2] strides [1, 2] : tensor<2x2xf32> to tensor<2x2xf32>
    return %y : tensor<2x2xf32>
  }
}

// -----

#x = #ingot.port<name = "x", type = tensor<2xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#x], dimensions = []>} {
  func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    // expected-error @below {{'arith.negf' op is not supported outside kernels}}
    %y = arith.negf %x : tensor<2xf32>
    return %y : tensor<2xf32>
  }
}

// -----

module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [], dimensions = []>} {
  func.func @main() {
    // expected-error @below {{is too large for any address space}}
    %y = tensor.empty() : tensor<4294967296x4294967296xf32>
    return
  }
}

// -----

// expected-error @below {{expected a module with `ingot.interface`}}
module {
  func.func @main() {
    return
  }
}

// -----

#x = #ingot.port<name = "x", type = tensor<8xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#x], dimensions = []>} {
  func.func private @k(memref<?xf32>, memref<?xf32>)
  func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %y = scf.for %i = %c1 to %c8 step %c1 iter_args(%a = %x) -> tensor<8xf32> {
      // expected-error @below {{updates a carried tensor that has another reader}}
      %next = ingot.dispatch @k ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
      scf.yield %next : tensor<8xf32>
    }
    return %y : tensor<8xf32>
  }
}
