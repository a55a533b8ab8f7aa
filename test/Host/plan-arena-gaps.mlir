// RUN: ingot-opt %s --ingot-plan-arena=gaps --cse | FileCheck %s

// With a size of 1, the dynamic buffer takes 4 rounded units, and its gap one.
// CHECK: arena_fixed_bytes = 640
// CHECK: memref.view %{{.*}}[%c0][] {{.*}} : memref<?xi8> to memref<32xf32>
// CHECK: memref.view %{{.*}}[%c192][] {{.*}} : memref<?xi8> to memref<1xf32>
// CHECK: memref.view %{{.*}}[%c320][%{{.*}}] {{.*}} : memref<?xi8> to memref<?xf32>
func.func private @k(memref<?xf32>, memref<?xf32>, memref<?xf32>)
func.func @main(%n: index {ingot.role = "dimension"}) {
  %a = memref.alloc() : memref<32xf32>
  %b = memref.alloc() : memref<1xf32>
  %c = memref.alloc(%n) : memref<?xf32>
  ingot.dispatch @k outs(%a, %b, %c : memref<32xf32>, memref<1xf32>, memref<?xf32>)
  return
}
