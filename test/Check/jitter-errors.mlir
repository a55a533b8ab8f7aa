// RUN: ingot-opt %s --ingot-jitter --verify-diagnostics

// expected-error @below {{expected an imported function called 'main'}}
module {
  func.func @other(%x: tensor<4xf32>) -> tensor<4xf32> {
    return %x : tensor<4xf32>
  }
}
