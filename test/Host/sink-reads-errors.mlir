// RUN: ingot-opt %s --ingot-sink-reads --split-input-file --verify-diagnostics

func.func @main(%x: memref<i1>, %ok: i32) -> i32 {
  %flag = memref.load %x[] : memref<i1>
  // expected-error @below {{a branch depends on a tensor's elements, but a GPU's launches are all decided before it runs}}
  scf.if %flag {
  }
  return %ok : i32
}

// -----

func.func @main(%x: memref<index>, %step: index, %ok: i32) -> i32 {
  %count = memref.load %x[] : memref<index>
  // expected-error @below {{the length of a loop depends on a tensor's elements}}
  scf.for %i = %step to %count step %step {
  }
  return %ok : i32
}

// -----

func.func @main(%x: memref<index>, %ok: i32) -> i32 {
  %size = memref.load %x[] : memref<index>
  // expected-error @below {{a size depends on a tensor's elements}}
  %buffer = memref.alloc(%size) : memref<?xf32>
  return %ok : i32
}

// -----

func.func @main(%x: memref<f32>, %n: index, %ok: i32) -> i32 {
  %first = memref.load %x[] : memref<f32>
  // expected-error @below {{control flow carries a scalar that depends on a tensor's elements}}
  %last = scf.for %i = %n to %n step %n iter_args(%value = %first) -> f32 {
    scf.yield %value : f32
  }
  return %ok : i32
}
