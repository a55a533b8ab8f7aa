// RUN: ingot-opt %s --split-input-file --ingot-plan-arena --verify-diagnostics

func.func private @k(memref<?xf32>)
func.func @main(%n: index) {
  // expected-error @below {{a size that depends on data is not supported}}
  %a = memref.alloc(%n) : memref<?xf32>
  ingot.dispatch @k outs(%a : memref<?xf32>)
  return
}

// -----

func.func @main() -> memref<2xf32> {
  // expected-error @below {{a buffer that leaves its block is not supported}}
  %a = memref.alloc() : memref<2xf32>
  return %a : memref<2xf32>
}
