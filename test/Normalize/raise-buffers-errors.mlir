// RUN: ingot-opt %s --split-input-file --ingot-raise-buffers --verify-diagnostics

func.func @main(%c: i1, %x: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %either = scf.if %c -> memref<f32> {
    scf.yield %a : memref<f32>
  } else {
    scf.yield %b : memref<f32>
  }
  // expected-error @below {{writes a buffer that control flow may have given a second name}}
  memref.store %x, %either[] : memref<f32>
  %y = memref.load %a[] : memref<f32>
  return %y : f32
}

// -----

func.func @main(%x: f32) {
  %a = memref.alloc() : memref<4xf32>
  scf.forall (%i) in (4) {
    // expected-error @below {{writes a memref from within 'scf.forall'}}
    memref.store %x, %a[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @main() {
  %a = memref.alloc() : memref<4xf32>
  // expected-error @below {{'memref.reinterpret_cast' op is not supported on memrefs}}
  %b = memref.reinterpret_cast %a to offset: [0], sizes: [9], strides: [1] : memref<4xf32> to memref<9xf32>
  return
}

// -----

memref.global "private" @state : memref<f32> = dense<0.0>
func.func @main() {
  // expected-error @below {{'memref.get_global' op is not supported on memrefs}}
  %a = memref.get_global @state : memref<f32>
  return
}

// -----

// expected-error @below {{expected one block that takes and returns no memrefs}}
func.func @main(%a: memref<f32>) -> f32 {
  %y = memref.load %a[] : memref<f32>
  return %y : f32
}
