// RUN: ingot-opt %s --split-input-file --ingot-hoist-scratch --verify-diagnostics

func.func private @k(%out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %n = memref.load %out[%c0] : memref<?xindex>
  // expected-error @below {{a size that depends on data is not supported}}
  %row = memref.alloc(%n) : memref<?xf32>
  return
}

func.func @main(%out: memref<?xindex>) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @k outs(%out : memref<?xindex>)
  return %ok : i32
}

// -----

func.func private @k(%n: index, %out: memref<?xf32>) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %out) -> memref<?xf32> {
    // expected-error @below {{is not supported where a loop yields its result}}
    %next = memref.alloc(%n) : memref<?xf32>
    scf.yield %next : memref<?xf32>
  }
  return
}

func.func @main(%n: index, %out: memref<?xf32>) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @k ins(%n : index) outs(%out : memref<?xf32>)
  return %ok : i32
}
