// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-fuse --ingot-schedule | FileCheck %s

// The largest tiles load the least for each multiply-add.
// CHECK-LABEL: module @large
// CHECK: <kind = contraction, {{.*}} lanes = 4, vectors = 2, row_loop = 0, rows = 8, {{.*}} task_rows = 128, task_columns = 128, threads = 256>
module @large attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<4096x4096xf32>, %b: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
    %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<4096x4096xf32>, tensor<4096x4096xf32>)
        outs(%zeros : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
    return %0 : tensor<4096x4096xf32>
  }
}

// -----

// Smaller tiles would fill the device, but fall below the floor on reuse.
// CHECK-LABEL: module @reuse
// CHECK: <kind = contraction, {{.*}} task_rows = 64, task_columns = 128, threads = 128>
module @reuse attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<640x400xf32>, %b: tensor<400x480xf32>) -> tensor<640x480xf32> {
    %zeros = arith.constant dense<0.0> : tensor<640x480xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<640x400xf32>, tensor<400x480xf32>)
        outs(%zeros : tensor<640x480xf32>) -> tensor<640x480xf32>
    return %0 : tensor<640x480xf32>
  }
}

// -----

// Few results take small tiles, and eight slices of a block share the depth.
// CHECK-LABEL: module @slices
// CHECK: <kind = contraction, {{.*}} lanes = 4, row_loop = 0, rows = 4, {{.*}} task_rows = 16, task_columns = 32, threads = 256>
module @slices attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<384x512xf32>, %b: tensor<512x128xf32>) -> tensor<384x128xf32> {
    %zeros = arith.constant dense<0.0> : tensor<384x128xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<384x512xf32>, tensor<512x128xf32>)
        outs(%zeros : tensor<384x128xf32>) -> tensor<384x128xf32>
    return %0 : tensor<384x128xf32>
  }
}

// -----

// Two lanes are the pairs of columns that `mma.sync` leaves in a thread.
// CHECK-LABEL: module @mma
// CHECK: <kind = contraction, {{.*}} lanes = 2, vectors = 8, row_loop = 0, rows = 8, {{.*}} task_rows = 128, task_columns = 128, threads = 128>
module @mma attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<4096x4096xbf16>, %b: tensor<4096x4096xbf16>) -> tensor<4096x4096xf32> {
    %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<4096x4096xbf16>, tensor<4096x4096xbf16>)
        outs(%zeros : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
    return %0 : tensor<4096x4096xf32>
  }
}

// -----

// Without it, halves take the tiles of f32.
// CHECK-LABEL: module @no_mma
// CHECK: <kind = contraction, {{.*}} lanes = 4, vectors = 2, row_loop = 0, rows = 8,
module @no_mma attributes {ingot.target = "amdgpu"} {
  func.func @main(%a: tensor<4096x4096xf16>, %b: tensor<4096x4096xf16>) -> tensor<4096x4096xf32> {
    %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<4096x4096xf16>, tensor<4096x4096xf16>)
        outs(%zeros : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
    return %0 : tensor<4096x4096xf32>
  }
}

// -----

// One row reuses nothing of the right operand.
// CHECK-LABEL: module @one_row
// CHECK: <kind = row,
module @one_row attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<1x512xf32>, %b: tensor<512x512xf32>) -> tensor<1x512xf32> {
    %zeros = arith.constant dense<0.0> : tensor<1x512xf32>
    %0 = linalg.matmul ins(%a, %b : tensor<1x512xf32>, tensor<512x512xf32>)
        outs(%zeros : tensor<1x512xf32>) -> tensor<1x512xf32>
    return %0 : tensor<1x512xf32>
  }
}

// -----

// A block would be idle on one of these.
// CHECK-LABEL: module @tiny_batches
// CHECK: <kind = window,
module @tiny_batches attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<9000x4x4xf32>, %b: tensor<9000x4x4xf32>) -> tensor<9000x4x4xf32> {
    %zeros = arith.constant dense<0.0> : tensor<9000x4x4xf32>
    %0 = linalg.batch_matmul ins(%a, %b : tensor<9000x4x4xf32>, tensor<9000x4x4xf32>)
        outs(%zeros : tensor<9000x4x4xf32>) -> tensor<9000x4x4xf32>
    return %0 : tensor<9000x4x4xf32>
  }
}
