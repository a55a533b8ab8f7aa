// RUN: ingot-opt %s --allow-unregistered-dialect --ingot-plan-arena --verify-diagnostics

func.func @main() {
  // expected-error @below {{expected scalars in row-major order}}
  %a = memref.alloc() : memref<2xvector<4xf32>>
  "test.use"(%a) : (memref<2xvector<4xf32>>) -> ()
  return
}
