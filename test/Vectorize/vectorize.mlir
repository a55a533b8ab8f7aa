// RUN: ingot-opt %s --split-input-file --ingot-vectorize --cse | FileCheck %s

// Two rows by two vectors are four loop-carried accumulators.
// CHECK-LABEL: @register_tile
// CHECK: %{{.*}}:4 = scf.for %{{.*}} = %c0 to %c64 step %c1
// CHECK-SAME: -> (vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>)
// CHECK:   %[[A:.*]] = memref.load %arg0
// CHECK:   vector.load %arg1
// CHECK:   vector.broadcast %[[A]] : f32 to vector<8xf32>
// CHECK-COUNT-4: arith.addf {{.*}} fastmath<contract> : vector<8xf32>
// CHECK:   scf.yield
// CHECK-COUNT-4: vector.store %{{.*}}, %arg2
func.func @register_tile(%a: memref<?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
  %0 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 64], strides: [64, 1] : memref<?xf32> to memref<2x64xf32>
  %1 = memref.reinterpret_cast %b to offset: [0], sizes: [64, 16], strides: [16, 1] : memref<?xf32> to memref<64x16xf32>
  %2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 16], strides: [16, 1] : memref<?xf32> to memref<2x16xf32>
  linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                  iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%0, %1 : memref<2x64xf32>, memref<64x16xf32>) outs(%2 : memref<2x16xf32>)
      attrs = {ingot.vector = #ingot.vector<loop = 1, lanes = 8, vectors = 2>} {
  ^bb0(%x: f32, %w: f32, %sum: f32):
    %product = arith.mulf %x, %w : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  }
  return
}

// -----

// The lanes start from the true identity, and those past the end keep their value.
// CHECK-LABEL: @row_maximum
// CHECK: arith.constant 0xFF800000 : f32
// CHECK: %[[LANES:.*]] = scf.for %{{.*}} = %c0 to %c16 step %c8
// CHECK-NOT: mask
// CHECK:   scf.yield
// CHECK: %[[MASK:.*]] = vector.constant_mask [3]
// CHECK: vector.maskedload
// CHECK: %[[UPDATED:.*]] = arith.maximumf
// CHECK: arith.select %[[MASK]], %[[UPDATED]], %[[LANES]]
// CHECK: memref.store
func.func @row_maximum(%x: memref<?xf32>, %out: memref<?xf32>) {
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [19], strides: [1] : memref<?xf32> to memref<19xf32>
  %1 = memref.reinterpret_cast %out to offset: [0], sizes: [], strides: [] : memref<?xf32> to memref<f32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : memref<19xf32>) outs(%1 : memref<f32>) attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8>} {
  ^bb0(%element: f32, %maximum: f32):
    %updated = arith.maximumf %element, %maximum : f32
    linalg.yield %updated : f32
  }
  return
}

// -----

// A lane that is not there must not divide by zero.
// CHECK-LABEL: @masked_division
// CHECK: scf.for
// CHECK:   vector.load
// CHECK: scf.for
// CHECK:   %[[MASK:.*]] = vector.create_mask
// CHECK:   %[[DIVISOR:.*]] = arith.select %[[MASK]]
// CHECK:   arith.divsi %{{.*}}, %[[DIVISOR]]
// CHECK:   vector.maskedstore
func.func @masked_division(%x: memref<?xi32>, %out: memref<?xi32>, %n: index) {
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [%n], strides: [1] : memref<?xi32> to memref<?xi32>
  %1 = memref.reinterpret_cast %out to offset: [0], sizes: [%n], strides: [1] : memref<?xi32> to memref<?xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%0 : memref<?xi32>) outs(%1 : memref<?xi32>) attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8>} {
  ^bb0(%divisor: i32, %dividend: i32):
    %quotient = arith.divsi %dividend, %divisor : i32
    linalg.yield %quotient : i32
  }
  return
}

// -----

// CHECK-LABEL: @transpose
// CHECK-NOT: vector.gather
// CHECK-COUNT-4: vector.load
// CHECK-COUNT-8: vector.shuffle
// CHECK-COUNT-4: vector.store
func.func @transpose(%x: memref<?xf32>, %out: memref<?xf32>) {
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [4, 4], strides: [1, 100] : memref<?xf32> to memref<4x4xf32, strided<[1, 100]>>
  %1 = memref.reinterpret_cast %out to offset: [0], sizes: [4, 4], strides: [4, 1] : memref<?xf32> to memref<4x4xf32>
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%0 : memref<4x4xf32, strided<[1, 100]>>) outs(%1 : memref<4x4xf32>)
      attrs = {ingot.vector = #ingot.vector<loop = 1, lanes = 4>} {
  ^bb0(%element: f32, %unused: f32):
    linalg.yield %element : f32
  }
  return
}

// -----

// A row of a table is a vector load, and not a gather.
// CHECK-LABEL: @embedding
// CHECK-NOT: vector.gather
// CHECK: vector.load %arg0
func.func @embedding(%table: memref<?xf32>, %out: memref<?xf32>, %row: index) {
  %0 = memref.reinterpret_cast %out to offset: [0], sizes: [8], strides: [1] : memref<?xf32> to memref<8xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%0 : memref<8xf32>) attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8>} {
  ^bb0(%unused: f32):
    %column = linalg.index 0 : index
    %position = arith.addi %row, %column : index
    %element = memref.load %table[%position] : memref<?xf32>
    linalg.yield %element : f32
  }
  return
}
