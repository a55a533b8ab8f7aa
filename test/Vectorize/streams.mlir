// RUN: ingot-opt %s --split-input-file --ingot-vectorize --cse | FileCheck %s

// A turn of four steps fetches one line of the last input, and never loads it.
// CHECK-LABEL: @prefetch
// CHECK: scf.for %{{.*}} = %c0 to %c64 step %c4
// CHECK:   memref.prefetch %arg1
// CHECK-NOT: memref.prefetch
// CHECK-NOT: load %arg1
// CHECK:   scf.yield
func.func @prefetch(%a: memref<?xf32>, %next: memref<?xf32>, %c: memref<?xf32>) {
  %0 = memref.reinterpret_cast %a to offset: [0], sizes: [8, 64], strides: [1, 8] : memref<?xf32> to memref<8x64xf32, strided<[1, 8]>>
  %1 = memref.reinterpret_cast %next to offset: [0], sizes: [64], strides: [1] : memref<?xf32> to memref<64xf32>
  %2 = memref.reinterpret_cast %c to offset: [0], sizes: [8], strides: [1] : memref<?xf32> to memref<8xf32>
  linalg.generic {indexing_maps = [affine_map<(n, k) -> (n, k)>, affine_map<(n, k) -> (k)>, affine_map<(n, k) -> (n)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%0, %1 : memref<8x64xf32, strided<[1, 8]>>, memref<64xf32>) outs(%2 : memref<8xf32>)
      attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8, unroll = 4, prefetch = true>} {
  ^bb0(%x: f32, %unread: f32, %sum: f32):
    %updated = arith.addf %sum, %x : f32
    linalg.yield %updated : f32
  }
  return
}

// -----

// The two steps of a turn are half of the loop apart: 32 rows of 8.
// CHECK-LABEL: @spread
// CHECK: scf.for %{{.*}} = %c0 to %c32 step %c1
// CHECK:   vector.load %arg0
// CHECK:   arith.constant 256
// CHECK:   vector.load %arg0
// CHECK:   scf.yield
func.func @spread(%a: memref<?xf32>, %c: memref<?xf32>) {
  %0 = memref.reinterpret_cast %a to offset: [0], sizes: [8, 64], strides: [1, 8] : memref<?xf32> to memref<8x64xf32, strided<[1, 8]>>
  %1 = memref.reinterpret_cast %c to offset: [0], sizes: [8], strides: [1] : memref<?xf32> to memref<8xf32>
  linalg.generic {indexing_maps = [affine_map<(n, k) -> (n, k)>, affine_map<(n, k) -> (n)>],
                  iterator_types = ["parallel", "reduction"]}
      ins(%0 : memref<8x64xf32, strided<[1, 8]>>) outs(%1 : memref<8xf32>)
      attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8, unroll = 2, spread = true>} {
  ^bb0(%x: f32, %sum: f32):
    %updated = arith.addf %sum, %x : f32
    linalg.yield %updated : f32
  }
  return
}
