// RUN: ingot-opt %s --split-input-file --ingot-verify-memory --verify-diagnostics

func.func @main() {
  // expected-error @below {{this buffer has no owner}}
  %a = memref.alloc() : memref<f32>
  return
}

// -----

func.func @main(%c: i1) {
  %a = memref.alloc() : memref<f32>
  scf.if %c {
    // expected-error @below {{outside the block that owns it}}
    memref.dealloc %a : memref<f32>
  }
  return
}

// -----

func.func @main() {
  %a = memref.alloc() : memref<f32>
  memref.dealloc %a : memref<f32>
  // expected-error @below {{freed or passed on twice}}
  memref.dealloc %a : memref<f32>
  return
}

// -----

func.func @main() {
  %a = memref.alloc() : memref<f32>
  memref.dealloc %a : memref<f32>
  // expected-error @below {{used after it is freed}}
  %x = memref.load %a[] : memref<f32>
  return
}

// -----

func.func @main(%a: memref<f32>) {
  // expected-error @below {{a buffer that is not on the heap is freed}}
  memref.dealloc %a : memref<f32>
  return
}

// -----

// Each iteration loses the buffer of the one before.
func.func @main(%n: index) {
  %a = memref.alloc() : memref<f32>
  // expected-error @below {{this buffer has no owner}}
  %last = scf.for %i = %n to %n step %n iter_args(%old = %a) -> memref<f32> {
    %new = memref.alloc() : memref<f32>
    scf.yield %new : memref<f32>
  }
  memref.dealloc %last : memref<f32>
  return
}

// -----

func.func private @kernel() {
  // expected-error @below {{only the host function may use the heap}}
  %a = memref.alloc() : memref<f32>
  return
}
func.func @main() {
  return
}

// -----

// The buffers would be apart in time, but for the next iteration.
func.func @main(%arena: memref<?xi8> {ingot.role = "arena"}, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{overlaps another in the arena}}
  %a = memref.view %arena[%c0][] {ingot.buffer = 0} : memref<?xi8> to memref<f32>
  scf.for %i = %c0 to %n step %n {
    %y = memref.load %a[] : memref<f32>
    // expected-note @below {{the other buffer}}
    %b = memref.view %arena[%c0][] {ingot.buffer = 1} : memref<?xi8> to memref<f32>
    memref.store %x, %b[] : memref<f32>
  }
  return
}

// -----

// These are apart only while n is at most 16.
func.func private @k(memref<?xf32>, memref<?xf32>)
func.func @main(%arena: memref<?xi8> {ingot.role = "arena"}, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  // expected-note @below {{the other buffer}}
  %a = memref.view %arena[%c0][%n] {ingot.buffer = 0} : memref<?xi8> to memref<?xf32>
  // expected-error @below {{overlaps another in the arena}}
  %b = memref.view %arena[%c64][%n] {ingot.buffer = 1} : memref<?xi8> to memref<?xf32>
  ingot.dispatch @k ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// -----

func.func @main(%arena: memref<?xi8> {ingot.role = "arena"}) {
  %c64 = arith.constant 64 : index
  // expected-error @below {{not within the arena}}
  %a = memref.view %arena[%c64][] {ingot.buffer = 0} : memref<?xi8> to memref<f32>
  %x = memref.load %a[] : memref<f32>
  return
}
func.func @main.arena_bytes() -> (i32, index) {
  %ok = arith.constant 0 : i32
  %c64 = arith.constant 64 : index
  return %ok, %c64 : i32, index
}
