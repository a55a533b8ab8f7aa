// RUN: ingot-opt %s --split-input-file --ingot-bufferize-host --verify-diagnostics

#x = #ingot.port<name = "x", type = tensor<index>>
#y = #ingot.port<name = "y", type = tensor<?xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#y], dimensions = []>} {
  func.func @main(%x: tensor<index>) -> tensor<?xf32> {
    %n = tensor.extract %x[] : tensor<index>
    // expected-error @below {{a size that depends on data is not supported}}
    %y = tensor.empty(%n) : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

// -----

#c = #ingot.port<name = "c", type = tensor<i1>>
#a = #ingot.port<name = "a", type = tensor<?xf32>, dimensions = [0]>
#b = #ingot.port<name = "b", type = tensor<?xf32>, dimensions = [1]>
module attributes {ingot.interface = #ingot.interface<inputs = [#c, #a, #b], outputs = [#a],
    dimensions = [#ingot.dimension<name = "m">, #ingot.dimension<name = "n">]>} {
  func.func @main(%c: tensor<i1>, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
    %first = tensor.extract %c[] : tensor<i1>
    // expected-error @below {{a size that depends on control flow is not supported}}
    %y = scf.if %first -> tensor<?xf32> {
      scf.yield %a : tensor<?xf32>
    } else {
      scf.yield %b : tensor<?xf32>
    }
    return %y : tensor<?xf32>
  }
}

// -----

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
