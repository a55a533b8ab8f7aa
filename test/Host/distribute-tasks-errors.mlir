// RUN: ingot-opt %s --split-input-file --ingot-distribute-tasks --verify-diagnostics

// expected-error @below {{expected loop bounds that follow from the kernel's scalar arguments}}
func.func private @k(%in: memref<?xindex>, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %n = memref.load %in[%c0] : memref<?xindex>
  scf.forall (%i) in (%n) {
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}

func.func @main(%in: memref<?xindex>, %out: memref<?xindex>) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @k ins(%in : memref<?xindex>) outs(%out : memref<?xindex>)
  return %ok : i32
}

// -----

// expected-error @below {{expected a bufferized host function}}
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
