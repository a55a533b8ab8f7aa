// RUN: ingot-opt %s --ingot-lower-allocations | FileCheck %s

// Three allocations, of which two are held at once.
// CHECK: heap_blocks = 2
// CHECK: func.func @main({{.*}}, %[[HEAP:[a-z0-9]+]]: !llvm.ptr {ingot.role = "heap"})
// CHECK: llvm.call @main.allocate(%[[HEAP]],
// CHECK: cf.assert {{.*}} {ingot.status = 7 : i32}
// CHECK: llvm.call @main.release(%[[HEAP]],
func.func @main(%n: index) {
  %a = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %a : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %last = scf.for %i = %n to %n step %n iter_args(%old = %b) -> memref<?xf32> {
    %new = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %old : memref<?xf32>
    scf.yield %new : memref<?xf32>
  }
  memref.dealloc %last : memref<?xf32>
  return
}
