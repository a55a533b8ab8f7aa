// RUN: ingot-opt %s --ingot-convert-to-llvm --verify-diagnostics

func.func @heap(%n: index) -> memref<?xf32> {
  // expected-error @below {{'memref.alloc' op cannot be compiled to machine code}}
  %row = memref.alloc(%n) : memref<?xf32>
  return %row : memref<?xf32>
}
