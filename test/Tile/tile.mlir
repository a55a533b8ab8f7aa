// RUN: ingot-opt %s --split-input-file --ingot-tile --cse | FileCheck %s

// Tasks of four rows, and a last one of three. Each takes one panel of 16 columns,
// and then 5 columns that the padded panel lets it compute as 8.
// CHECK-LABEL: @contraction(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>, %[[W:[a-z0-9]*]]: memref<?xf32>, %[[Y:[a-z0-9]*]]: memref<?xf32>)
// CHECK: scf.forall (%{{.*}}) in (3) {
// CHECK:   memref.alloca() : memref<64xf32>
// CHECK:   memref.reinterpret_cast %[[X]] {{.*}} sizes: [4, 32], strides: [32, 1]
// CHECK:   memref.reinterpret_cast %[[W]] to offset: [0], sizes: [16, 32], strides: [1, 16]
// CHECK:   #ingot.vector<loop = 1, lanes = 8, vectors = 2, unroll = 4>
// CHECK:   memref.reinterpret_cast %[[Y]] {{.*}} sizes: [4, 16], strides: [21, 1]
// CHECK:   memref.reinterpret_cast %[[W]] to offset: [512], sizes: [8, 32], strides: [1, 16]
// CHECK:   #ingot.vector<loop = 1, lanes = 8, unroll = 4, interleave = 2>
// CHECK:   memref.reinterpret_cast %[[Y]] {{.*}} sizes: [4, 5], strides: [21, 1]
// CHECK:   scf.if
// CHECK:     memref.reinterpret_cast %[[X]] {{.*}} sizes: [3, 32], strides: [32, 1]
func.func private @contraction(%x: tensor<11x32xf32>, %w: tensor<32x21xf32, #ingot.panels<width = 16>>) -> tensor<11x21xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, lanes = 8, vectors = 2, row_loop = 0, rows = 4,
                                               unroll = 4, task_rows = 4, task_columns = 32>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<11x21xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<11x21xf32>) -> tensor<11x21xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<11x32xf32>, tensor<32x21xf32, #ingot.panels<width = 16>>) outs(%start : tensor<11x21xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  } -> tensor<11x21xf32>
  return %0 : tensor<11x21xf32>
}

// -----

// A window of 3 over 8 pixels, padded by 1. The first tile's first step has only
// three rows, and so has the second tile's last. No padded copy is made.
// This tile is too wide to keep its taps in registers.
// CHECK-LABEL: @padded_window(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>,
// CHECK-NOT: memref.alloc(
// CHECK: memref.reinterpret_cast %[[X]] to offset: [0], sizes: [3, 8], strides: [8, 1]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [0], sizes: [4, 8, 2], strides: [8, 1, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [24], sizes: [4, 8, 2], strides: [8, 1, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [40], sizes: [3, 8], strides: [8, 1]
module attributes {ingot.target = "x86-64-v3"} {
  func.func private @padded_window(%x: tensor<8x8xf32>) -> tensor<8x8xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = window, vector_loop = 1, lanes = 2, vectors = 4, row_loop = 0, rows = 4,
                                                 task_rows = 8, task_columns = 8>} {
    %zero = arith.constant 0.0 : f32
    %padded = tensor.pad %x low[1, 0] high[1, 0] {
    ^bb0(%i: index, %j: index):
      tensor.yield %zero : f32
    } : tensor<8x8xf32> to tensor<10x8xf32>
    %window = tensor.empty() : tensor<3xf32>
    %empty = tensor.empty() : tensor<8x8xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(w, c, k) -> (w + k, c)>, affine_map<(w, c, k) -> (k)>, affine_map<(w, c, k) -> (w, c)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%padded, %window : tensor<10x8xf32>, tensor<3xf32>) outs(%start : tensor<8x8xf32>) {
    ^bb0(%element: f32, %unused: f32, %sum: f32):
      %updated = arith.addf %sum, %element : f32
      linalg.yield %updated : f32
    } -> tensor<8x8xf32>
    return %0 : tensor<8x8xf32>
  }
}

// -----

// A narrower tile goes input by input, and adds each to the rows that see it.
// CHECK-LABEL: @sliding_window(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>,
// CHECK: memref.reinterpret_cast %[[X]] to offset: [0], sizes: [8], strides: [1]
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to offset: [0], sizes: [2, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [8], sizes: [8], strides: [1]
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to offset: [0], sizes: [3, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [16], sizes: [8], strides: [1]
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to offset: [8], sizes: [3, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [24], sizes: [8], strides: [1]
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to offset: [16], sizes: [2, 8]
// CHECK: memref.reinterpret_cast %[[X]] to offset: [32], sizes: [8], strides: [1]
// CHECK-NEXT: memref.reinterpret_cast {{.*}} to offset: [24], sizes: [8]
func.func private @sliding_window(%x: tensor<8x8xf32>) -> tensor<8x8xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = window, vector_loop = 1, lanes = 8, row_loop = 0, rows = 4,
                                               task_rows = 8, task_columns = 8>} {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<8x8xf32> to tensor<10x8xf32>
  %window = tensor.empty() : tensor<3xf32>
  %empty = tensor.empty() : tensor<8x8xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(w, c, k) -> (w + k, c)>, affine_map<(w, c, k) -> (k)>, affine_map<(w, c, k) -> (w, c)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%padded, %window : tensor<10x8xf32>, tensor<3xf32>) outs(%start : tensor<8x8xf32>) {
  ^bb0(%element: f32, %unused: f32, %sum: f32):
    %updated = arith.addf %sum, %element : f32
    linalg.yield %updated : f32
  } -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// -----

// One exp and one division for a row.
// CHECK-LABEL: @softmax(
// CHECK: scf.forall (%{{.*}}) in (6) {
// CHECK:   arith.cmpf ogt
// CHECK:   math.exp {{.*}} {ingot.nonpositive}
// CHECK:   arith.divf
// CHECK:   arith.mulf
// CHECK-NOT: math.exp
func.func private @softmax(%x: tensor<6x100xf32>) -> tensor<6x100xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, lanes = 8, vectors = 4, row_loop = 0>} {
  %0 = ingot.softmax %x axis 1 : tensor<6x100xf32>
  return %0 : tensor<6x100xf32>
}

// -----

// Scratch holds the scores of 16 queries, and not of all 64.
// CHECK-LABEL: @attention(
// CHECK: memref.alloc() : memref<1600xf32>
// CHECK-NOT: memref<6400xf32>
// CHECK: scf.forall (%{{.*}}) in (4) {
func.func private @attention(%q: tensor<64x32xf32>, %k: tensor<100x32xf32>) -> tensor<64x32xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = attention, vector_loop = 0, lanes = 8, vectors = 2, row_loop = 2, rows = 4,
                                               task_rows = 64, task_columns = 16>} {
  %0 = ingot.attention %q, %k, %k {
  ^bb0(%product: f32):
    ingot.yield %product : f32
  } : tensor<64x32xf32>, tensor<100x32xf32>, tensor<100x32xf32> -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

// Each input of a concatenation has tasks of its own.
// CHECK-LABEL: @concatenation(
// CHECK-COUNT-2: scf.forall
func.func private @concatenation(%x: tensor<4x8xf32>, %y: tensor<4x3xf32>) -> tensor<4x11xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = assembly, lanes = 8, task_columns = 2048>} {
  %0 = tensor.concat dim(1) %x, %y : (tensor<4x8xf32>, tensor<4x3xf32>) -> tensor<4x11xf32>
  return %0 : tensor<4x11xf32>
}
