// RUN: ingot-opt %s --ingot-hoist-allocas --verify-diagnostics

func.func @unbounded(%n: index) {
  // expected-error @below {{expected a static size, so that the stack is bounded}}
  %row = memref.alloca(%n) : memref<?xf32>
  return
}
