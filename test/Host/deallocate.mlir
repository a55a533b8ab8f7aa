// RUN: ingot-opt %s --split-input-file --ingot-deallocate --ingot-verify-memory | FileCheck %s

// The loop gets a copy of the input, and frees each buffer after its last use.
// CHECK-LABEL: func.func @main
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg0, %[[FIRST]]
// CHECK-NEXT: %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %[[FIRST]])
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: ingot.dispatch
// CHECK-NEXT: memref.dealloc %[[OLD]]
// CHECK-NEXT: ingot.dispatch
// CHECK-NEXT: scf.yield %[[NEW]]
// CHECK: memref.dealloc %[[LAST]]
func.func private @k(memref<?xf32>, memref<?xf32>)
func.func @main(%x: memref<?xf32>, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %x) -> memref<?xf32> {
    %new = memref.alloc(%i) : memref<?xf32>
    ingot.dispatch @k ins(%old : memref<?xf32>) outs(%new : memref<?xf32>)
    ingot.dispatch @k ins(%new : memref<?xf32>) outs(%x : memref<?xf32>)
    scf.yield %new : memref<?xf32>
  }
  return
}

// -----

// A branch does not own what is outside it, and one buffer cannot go twice.
// CHECK-LABEL: func.func @main
// CHECK: %[[A:.*]] = memref.alloc
// CHECK: %[[Y:.*]] = scf.if
// CHECK: memref.copy %[[A]]
// CHECK: } else {
// CHECK-NOT: memref.copy
// CHECK: memref.dealloc %[[A]]
// CHECK: memref.copy %[[Y]], %[[AGAIN:[a-z0-9_]+]]
// CHECK-NEXT: return %[[Y]], %[[AGAIN]]
func.func @main(%c: i1, %n: index) -> (memref<?xf32>, memref<?xf32>) {
  %a = memref.alloc(%n) : memref<?xf32>
  %y = scf.if %c -> memref<?xf32> {
    scf.yield %a : memref<?xf32>
  } else {
    %b = memref.alloc() : memref<3xf32>
    %any = memref.cast %b : memref<3xf32> to memref<?xf32>
    scf.yield %any : memref<?xf32>
  }
  return %y, %y : memref<?xf32>, memref<?xf32>
}
