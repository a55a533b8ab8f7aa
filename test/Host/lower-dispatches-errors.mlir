// RUN: ingot-opt %s --split-input-file --ingot-lower-dispatches --verify-diagnostics

func.func private @k(%out: memref<?xf32>) {
  return
}

func.func @main(%ok: i32, %out: memref<?xf32>) -> i32 {
  // expected-error @below {{expected a number of tasks}}
  ingot.dispatch @k outs(%out : memref<?xf32>)
  return %ok : i32
}

// -----

func.func private @k(%wide: i128, %out: memref<?xf32>, %begin: index, %end: index, %worker: index) {
  return
}

func.func @main(%ok: i32, %n: index, %wide: i128, %out: memref<?xf32>) -> i32 {
  // expected-error @below {{expected flat buffers and scalars of at most 64 bits, found 'i128'}}
  ingot.dispatch @k tasks(%n) ins(%wide : i128) outs(%out : memref<?xf32>)
  return %ok : i32
}
