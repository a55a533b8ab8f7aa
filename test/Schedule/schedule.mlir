// DEFINE: %{passes} = --split-input-file --ingot-stage-import --ingot-stage-raise --ingot-fuse --ingot-schedule
// RUN: sed 's/TARGET/x86-64-v3/' %s | ingot-opt %{passes} | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: sed 's/TARGET/x86-64-v4/' %s | ingot-opt %{passes} | FileCheck %s --check-prefixes=CHECK,AVX512

// The tile fills the registers, and a right operand that is no weight is packed.
// CHECK-LABEL: module @matmul
// AVX2:   kind = contraction, vector_loop = 1, lanes = 8, vectors = 2, row_loop = 0, rows = 6,
// AVX512: kind = contraction, vector_loop = 1, lanes = 16, vectors = 4, row_loop = 0, rows = 6,
// CHECK-SAME: pack = true
module @matmul attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<384x512xf32>, %w: tensor<512x128xf32>) -> tensor<384x128xf32> {
    %zero = arith.constant dense<0.0> : tensor<384x128xf32>
    %0 = linalg.matmul ins(%x, %w : tensor<384x512xf32>, tensor<512x128xf32>) outs(%zero : tensor<384x128xf32>) -> tensor<384x128xf32>
    return %0 : tensor<384x128xf32>
  }
}

// -----

// One row needs many vectors to fill the pipeline, and threads split its columns.
// CHECK-LABEL: module @one_row
// CHECK: kind = contraction, vector_loop = 0, lanes = {{8|16}}, vectors = 8,
// CHECK-SAME: by_columns = true>
module @one_row attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<256xf32>, %w: tensor<256x1024xf32>) -> tensor<1024xf32> {
    %zero = arith.constant dense<0.0> : tensor<1024xf32>
    %0 = linalg.vecmat ins(%x, %w : tensor<256xf32>, tensor<256x1024xf32>) outs(%zero : tensor<1024xf32>) -> tensor<1024xf32>
    return %0 : tensor<1024xf32>
  }
}

// -----

// A matrix that is contiguous only along the sum is a set of rows.
// CHECK-LABEL: module @matvec
// CHECK: kind = row, vector_loop = 1,
module @matvec attributes {ingot.target = "TARGET"} {
  func.func @main(%w: tensor<64x256xf32>, %x: tensor<256xf32>) -> tensor<64xf32> {
    %zero = arith.constant dense<0.0> : tensor<64xf32>
    %0 = linalg.matvec ins(%w, %x : tensor<64x256xf32>, tensor<256xf32>) outs(%zero : tensor<64xf32>) -> tensor<64xf32>
    return %0 : tensor<64xf32>
  }
}

// -----

// A task takes a padded row of pixels whole.
// CHECK-LABEL: module @pool
// CHECK: kind = window, vector_loop = 2, {{.*}} row_loop = 1, {{.*}} task_rows = 28,
module @pool attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<1x28x28x32xf32>) -> tensor<1x28x28x32xf32> {
    %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
        : (tensor<1x28x28x32xf32>) -> tensor<1x28x28x32xf32>
    return %0 : tensor<1x28x28x32xf32>
  }
}

// -----

// Many rows that fit in L1 overlap. Along an outer axis, each lane has a row.
// CHECK-LABEL: module @softmax
// CHECK: kind = row, vector_loop = 1, {{.*}} row_loop = 0, rows = 2, task_rows = 16
// AVX2-SAME: >
// AVX512-SAME: , prefetch = true>
// CHECK: axis 1
// CHECK: kind = row, vector_loop = 1, {{.*}} vectors = 2, task_columns = {{16|32}}>
// CHECK: axis 0
module @softmax attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<512x384xf32>) -> (tensor<512x384xf32>, tensor<512x384xf32>) {
    %0 = ingot.softmax %x axis 1 : tensor<512x384xf32>
    %1 = ingot.softmax %x axis 0 : tensor<512x384xf32>
    return %0, %1 : tensor<512x384xf32>, tensor<512x384xf32>
  }
}

// -----

// Lanes follow the widest element, and a short loop takes a short vector.
// CHECK-LABEL: module @lanes
// AVX2:   kind = elementwise, vector_loop = 0, lanes = 4,
// AVX512: kind = elementwise, vector_loop = 0, lanes = 8,
// CHECK:  kind = elementwise, vector_loop = 0, lanes = 2,
module @lanes attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<100xf64>, %y: tensor<2xf32>) -> (tensor<100xf64>, tensor<2xf32>) {
    %0 = arith.negf %x : tensor<100xf64>
    %1 = arith.negf %y : tensor<2xf32>
    return %0, %1 : tensor<100xf64>, tensor<2xf32>
  }
}

// -----

// A reduction with two results has no tuned lowering.
// CHECK-LABEL: module @range
// CHECK: schedule <kind = generic>
#all = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
module @range attributes {ingot.target = "TARGET"} {
  func.func @main(%x: tensor<4x8xf32>, %start: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %0:2 = linalg.generic {indexing_maps = [#all, #rows, #rows],
                           iterator_types = ["parallel", "reduction"]}
        ins(%x : tensor<4x8xf32>) outs(%start, %start : tensor<4xf32>, tensor<4xf32>) {
    ^bb0(%element: f32, %low: f32, %high: f32):
      %lower = arith.minimumf %low, %element : f32
      %higher = arith.maximumf %high, %element : f32
      linalg.yield %lower, %higher : f32, f32
    } -> (tensor<4xf32>, tensor<4xf32>)
    return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
  }
}
