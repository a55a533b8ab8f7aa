// RUN: ingot-opt %s --split-input-file --ingot-stage-import --ingot-stage-raise --ingot-fuse --ingot-schedule | FileCheck %s

// A large tensor has several 16-byte accesses in flight in each thread.
// CHECK-LABEL: module @large
// CHECK: <kind = elementwise, vector_loop = 0, lanes = 4, vectors = 2, threads = 128>
module @large attributes {ingot.target = "cuda"} {
  func.func @main(%x: tensor<2048x2048xf32>, %y: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
    %0 = arith.addf %x, %y : tensor<2048x2048xf32>
    return %0 : tensor<2048x2048xf32>
  }
}

// -----

// A small one needs all the threads that it can have.
// CHECK-LABEL: module @small
// CHECK: <kind = elementwise, vector_loop = 0, lanes = 8, threads = 128>
module @small attributes {ingot.target = "cuda"} {
  func.func @main(%x: tensor<100x77xf16>) -> tensor<100x77xf16> {
    %0 = arith.negf %x : tensor<100x77xf16>
    return %0 : tensor<100x77xf16>
  }
}

// -----

// Rows of 70 elements start at multiples of 8 bytes only.
// CHECK-LABEL: module @rows
// CHECK: <kind = elementwise, vector_loop = 1, lanes = 2, threads = 128>
module @rows attributes {ingot.target = "cuda"} {
  func.func @main(%x: tensor<100x70xf32>, %bias: tensor<1x70xf32>) -> tensor<100x70xf32> {
    %0 = tosa.add %x, %bias : (tensor<100x70xf32>, tensor<1x70xf32>) -> tensor<100x70xf32>
    return %0 : tensor<100x70xf32>
  }
}

// -----

// A transpose goes by square tiles, unless one side is too short to fill them.
// CHECK-LABEL: module @transposes
// CHECK: <kind = elementwise, vector_loop = 1, lanes = 4, row_loop = 0, task_rows = 32, task_columns = 32, threads = 128>
// CHECK: <kind = elementwise, vector_loop = 1, threads = 128>
module @transposes attributes {ingot.target = "amdgpu"} {
  func.func @main(%x: tensor<64x200xf32>, %y: tensor<3x200xf32>) -> (tensor<200x64xf32>, tensor<200x3xf32>) {
    %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<64x200xf32>) -> tensor<200x64xf32>
    %1 = tosa.transpose %y {perms = array<i32: 1, 0>} : (tensor<3x200xf32>) -> tensor<200x3xf32>
    return %0, %1 : tensor<200x64xf32>, tensor<200x3xf32>
  }
}

// -----

// A thread has four channels of two pixels, which share taps.
// CHECK-LABEL: module @pool
// CHECK: <kind = window, vector_loop = 2, lanes = 4, row_loop = 1, rows = 2, unroll = 9, threads = 128>
module @pool attributes {ingot.target = "cuda"} {
  func.func @main(%x: tensor<1x112x112x64xf32>) -> tensor<1x112x112x64xf32> {
    %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>}
        : (tensor<1x112x112x64xf32>) -> tensor<1x112x112x64xf32>
    return %0 : tensor<1x112x112x64xf32>
  }
}

// -----

// With a step that is not known, the copy could not tell what is overwritten.
// CHECK-LABEL: module @insertions
// CHECK: <kind = assembly, lanes = 4, threads = 128>
// CHECK: <kind = generic>
module @insertions attributes {ingot.target = "cuda"} {
  func.func @main(%x: tensor<64xf32>, %part: tensor<8xf32>, %sized: tensor<?xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
    %c0 = arith.constant 0 : index
    %step = tensor.dim %sized, %c0 : tensor<?xf32>
    %0 = tensor.insert_slice %part into %x[4] [8] [1] : tensor<8xf32> into tensor<64xf32>
    %1 = tensor.insert_slice %part into %x[4] [8] [%step] : tensor<8xf32> into tensor<64xf32>
    return %0, %1 : tensor<64xf32>, tensor<64xf32>
  }
}
