// RUN: ingot-opt %s --split-input-file --ingot-share-weights --verify-diagnostics

// expected-error @below {{expected one module for each level of x86-64, the best first}}
module attributes {ingot.target = "x86-64"} {
  module attributes {ingot.target = "x86-64-v3"} {}
  module attributes {ingot.target = "x86-64-v4"} {}
}

// -----

// expected-error @below {{expected a level with #ingot.weight in 'ingot.weights'}}
module {
  func.func @main() {
    return
  }
}

// -----

module attributes {ingot.weights = []} {
  func.func @main(%weights: memref<?xi8> {ingot.role = "weights"}, %offset: index) {
    // expected-error @below {{uses the weights, and is no view of one}}
    %view = memref.view %weights[%offset][] : memref<?xi8> to memref<2xf32>
    return
  }
}
