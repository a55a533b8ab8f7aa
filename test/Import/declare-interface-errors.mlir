// RUN: ingot-opt %s --split-input-file --ingot-declare-interface --verify-diagnostics

// expected-error @below {{expected the input 'input0' to be a dense tensor of known rank, found 'tensor<*xf32>'}}
func.func @main(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @below {{expected the output 'output0' to be a dense tensor of known rank, found 'f32'}}
func.func @main() -> f32 {
  %0 = arith.constant 1.0 : f32
  return %0 : f32
}

// -----

// expected-error @below {{expected the input 'input1' to hold booleans, integers of 8, 16, 32 or 64 bits, f16, bf16, f32 or f64, found 'i7'}}
func.func @main(%x: tensor<2xf32>, %y: tensor<2xi7>) {
  return
}
