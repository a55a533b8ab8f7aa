// RUN: ingot-opt %s --split-input-file --ingot-plan-arena --cse | FileCheck %s

// The largest goes first, and a chain takes turns on two places.
// CHECK-LABEL: arena_fixed_bytes = 576 : i64, arena_worker_bytes = 0
// CHECK: memref.view %{{.*}}[%c448][] {{.*}} : memref<?xi8> to memref<20xf32>
// CHECK: memref.view %{{.*}}[%c0][] {{.*}} : memref<?xi8> to memref<100xf32>
// CHECK: memref.view %{{.*}}[%c448][] {{.*}} : memref<?xi8> to memref<21xf32>
// CHECK: func.func @main.arena_bytes() -> (i32, index)
// CHECK: return %c0_i32, %c576
func.func private @k(memref<?xf32>, memref<?xf32>)
func.func @main() {
  %a = memref.alloc() : memref<20xf32>
  %b = memref.alloc() : memref<100xf32>
  %c = memref.alloc() : memref<21xf32>
  %unused = memref.alloc() : memref<1000xf32>
  ingot.dispatch @k ins(%a : memref<20xf32>) outs(%b : memref<100xf32>)
  ingot.dispatch @k ins(%b : memref<100xf32>) outs(%c : memref<21xf32>)
  return
}

// -----

// The next iteration reads %kept again, so %late cannot have its place. It can
// have that of %early.
// CHECK-LABEL: arena_fixed_bytes = 128
// CHECK: memref.view %{{.*}}[%c0][] {{.*}} : memref<?xi8> to memref<1xf32>
// CHECK: memref.view %{{.*}}[%c64][] {{.*}} : memref<?xi8> to memref<2xf32>
// CHECK: memref.view %{{.*}}[%c64][] {{.*}} : memref<?xi8> to memref<3xf32>
func.func private @k(memref<?xf32>)
func.func @main(%n: index) {
  %kept = memref.alloc() : memref<1xf32>
  scf.for %i = %n to %n step %n {
    ingot.dispatch @k outs(%kept : memref<1xf32>)
    %early = memref.alloc() : memref<2xf32>
    ingot.dispatch @k outs(%early : memref<2xf32>)
    %late = memref.alloc() : memref<3xf32>
    ingot.dispatch @k outs(%late : memref<3xf32>)
  }
  return
}

// -----

// At n = 100: 64 static bytes, 100 * (512 + 256) in rows, and 4 * 128 for the vector.
// CHECK-LABEL: arena_fixed_bytes = 77376 : i64, arena_worker_bytes = 192
// CHECK: func.func @main.arena_bytes(%{{[a-z0-9_]+}}: index {ingot.role = "dimension"}, %{{[a-z0-9_]+}}: index {ingot.role = "workers"})
// CHECK: cf.assert %{{.*}}, "a size overflows"
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [],
    dimensions = [#ingot.dimension<name = "n", high = 100>]>} {
  func.func private @k(memref<?xf32>, memref<?xf32>, memref<?xf32>, memref<?xf32>, memref<?xi8>)
  func.func @main(%n: index {ingot.role = "dimension"}, %workers: index {ingot.role = "workers"}) {
    %fixed = memref.alloc() : memref<3xf32>
    %wide = memref.alloc(%n) : memref<?x127xf32>
    %narrow = memref.alloc(%n) : memref<?x64xf32>
    %vector = memref.alloc(%n) : memref<?xf32>
    %scratch = memref.alloc(%workers) : memref<?x192xi8>
    ingot.dispatch @k outs(%fixed, %wide, %narrow, %vector, %scratch
        : memref<3xf32>, memref<?x127xf32>, memref<?x64xf32>, memref<?xf32>, memref<?x192xi8>)
    return
  }
}

// -----

// Beside rows of 2048 bytes, the vector takes 64 for each element and not 256 for the first.
// CHECK-LABEL: arena_fixed_bytes = 2112
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [],
    dimensions = [#ingot.dimension<name = "n", high = 1>]>} {
  func.func private @k(memref<?xf32>, memref<?xf32>)
  func.func @main(%n: index {ingot.role = "dimension"}, %workers: index {ingot.role = "workers"}) {
    %wide = memref.alloc(%n) : memref<?x512xf32>
    %vector = memref.alloc(%n) : memref<?xf32>
    ingot.dispatch @k outs(%wide, %vector : memref<?x512xf32>, memref<?xf32>)
    return
  }
}
