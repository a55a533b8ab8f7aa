// RUN: ingot-opt %s --ingot-gpu-tile --cse | FileCheck %s

#id = affine_map<(i) -> (i)>
#id2 = affine_map<(i, j) -> (i, j)>

module attributes {ingot.target = "cuda"} {

// Both loads start before the first store, and indices take 32 bits.
// CHECK-LABEL: @whole(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>, %[[Y:[a-z0-9]*]]: memref<?xf32>)
// CHECK: scf.forall (%{{.*}}) in (4) {
// CHECK:   gpu.thread_id x upper_bound 128
// CHECK:   arith.muli %{{.*}} : i32
// CHECK-NOT: scf.if
// CHECK-COUNT-2: vector.load %[[X]]{{.*}} {alignment = 16 : i64} : memref<?xf32>, vector<4xf32>
// CHECK-NOT: scf.if
// CHECK-COUNT-2: vector.store %{{.*}}, %[[Y]]{{.*}} {alignment = 16 : i64}
func.func private @whole(%x: tensor<4096xf32>) -> tensor<4096xf32> attributes {ingot.kernel =
    #ingot.schedule<kind = elementwise, vector_loop = 0, lanes = 4, vectors = 2, threads = 128>} {
  %empty = tensor.empty() : tensor<4096xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<4096xf32>) outs(%empty : tensor<4096xf32>) {
  ^bb0(%in: f32, %out: f32):
    %1 = arith.negf %in : f32
    linalg.yield %1 : f32
  } -> tensor<4096xf32>
  return %0 : tensor<4096xf32>
}

// Only the run time knows whether the offset is aligned. The result always is.
// CHECK-LABEL: @offset(
// CHECK: arith.remui
// CHECK: scf.if
// CHECK:   vector.load
// CHECK: else
// CHECK-COUNT-4: memref.load
// CHECK-NOT: scf.if
// CHECK: vector.store
func.func private @offset(%x: tensor<?xf32>, %offset: index) -> tensor<512xf32> attributes {ingot.kernel =
    #ingot.schedule<kind = elementwise, vector_loop = 0, lanes = 4, threads = 128>} {
  %view = ingot.view %x offset [%offset] sizes [512] strides [1] : tensor<?xf32> to tensor<512xf32>
  %empty = tensor.empty() : tensor<512xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%view : tensor<512xf32>) outs(%empty : tensor<512xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<512xf32>
  return %0 : tensor<512xf32>
}

// A line of the tile has one element of padding.
// CHECK-LABEL: @transpose(
// CHECK: %[[TILE:.*]] = memref.alloca() : memref<1056xf32, #gpu.address_space<workgroup>>
// CHECK: scf.forall (%{{.*}}) in (6) {
// CHECK:   vector.load
// CHECK-COUNT-4: memref.store %{{.*}}, %[[TILE]]
// CHECK:   gpu.barrier
// CHECK-COUNT-4: memref.load %[[TILE]]
// CHECK:   vector.store
func.func private @transpose(%x: tensor<?xf32>) -> tensor<64x96xf32> attributes {ingot.kernel =
    #ingot.schedule<kind = elementwise, vector_loop = 1, lanes = 4, row_loop = 0, task_rows = 32,
                    task_columns = 32, threads = 256>} {
  %view = ingot.view %x offset [0] sizes [64, 96] strides [1, 64] : tensor<?xf32> to tensor<64x96xf32>
  %empty = tensor.empty() : tensor<64x96xf32>
  %0 = linalg.generic {indexing_maps = [#id2, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%view : tensor<64x96xf32>) outs(%empty : tensor<64x96xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<64x96xf32>
  return %0 : tensor<64x96xf32>
}

// The copy of the destination skips what the insertion writes.
// CHECK-LABEL: @insertion(
// CHECK: scf.forall (%{{.*}}) in (2) {
// CHECK:   scf.if
// CHECK:     vector.store
// CHECK: scf.forall (%{{.*}}) in (1) {
// CHECK-NOT: scf.if
// CHECK:   vector.store
func.func private @insertion(%x: tensor<1024xf32>, %part: tensor<512xf32>) -> tensor<1024xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = assembly, lanes = 4, threads = 128>} {
  %0 = tensor.insert_slice %part into %x[8] [512] [1] : tensor<512xf32> into tensor<1024xf32>
  return %0 : tensor<1024xf32>
}

// Two windows of three taps overlap in two, and share their weights.
// CHECK-LABEL: @window(
// CHECK-COUNT-7: memref.load
// CHECK-NOT: memref.load
// CHECK-COUNT-6: math.fma
// CHECK-COUNT-2: memref.store
func.func private @window(%x: tensor<10x32xf32>, %w: tensor<3x32xf32>) -> tensor<8x32xf32> attributes {ingot.kernel =
    #ingot.schedule<kind = window, vector_loop = 1, row_loop = 0, rows = 2, unroll = 8, threads = 128>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x32xf32>) -> tensor<8x32xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, c, k) -> (i + k, c)>, affine_map<(i, c, k) -> (k, c)>, affine_map<(i, c, k) -> (i, c)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<10x32xf32>, tensor<3x32xf32>) outs(%zeros : tensor<8x32xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %1 = arith.mulf %a, %b : f32
    %2 = arith.addf %sum, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<8x32xf32>
  return %0 : tensor<8x32xf32>
}

// Each of 8 rows has 64 / 8 threads, which take its columns in turn.
// CHECK-LABEL: @batch(
// CHECK: scf.forall (%{{.*}}) in (3) {
// CHECK:   %[[ROW:.*]] = arith.shrui %{{.*}}, %c3_i32
// CHECK:   scf.for %{{.*}} = %[[ROW]] to %c8_i32{{.*}} step %c8_i32
// CHECK:     scf.for %{{.*}} = %{{.*}} to %c20_i32 step %c8_i32
// CHECK:       memref.load
// CHECK:       memref.store
func.func private @batch(%x: tensor<480xf64>) -> tensor<480xf64>
    attributes {ingot.kernel = #ingot.schedule<kind = batch, threads = 64>} {
  %y = ingot.batch ins(%x : tensor<480xf64>) tasks [3] cycles [20] -> tensor<480xf64> {
  ^bb0(%task: index):
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c20 = arith.constant 20 : index
    %first = arith.muli %task, %c8 : index
    scf.for %i = %c0 to %c8 step %c1 {
      %row = arith.addi %first, %i : index
      %start = arith.muli %row, %c20 : index
      ingot.batch_write %c0[%start] count %c20 in [20] {
      ^bb0(%column: index):
        %element = ingot.batch_read %c0[%column] : f64
        ingot.yield %element : f64
      }
    }
    ingot.yield
  }
  return %y : tensor<480xf64>
}

}
