// RUN: ingot-opt %s --ingot-lower-allocations --verify-diagnostics

func.func @main(%n: index) {
  // expected-error @below {{expected a flat buffer}}
  %a = memref.alloc(%n) : memref<?x2xf32>
  return
}
