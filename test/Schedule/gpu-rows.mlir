// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-fuse --ingot-split-reductions --ingot-schedule \
// RUN:   | FileCheck %s

// Few lanes for a short row, a subgroup for a longer one, and then a block.
// CHECK-LABEL: module @teams
// CHECK: <kind = row, vector_loop = 1, lanes = 4, task_rows = 32, threads = 128>
// CHECK: <kind = row, vector_loop = 1, lanes = 4, vectors = 3, task_rows = 4, threads = 128>
// CHECK: <kind = row, vector_loop = 1, lanes = 4, vectors = 4, threads = 256>
// CHECK: <kind = row, vector_loop = 1, lanes = 4, vectors = 8, threads = 1024>
module @teams attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<9000x16xf32>, %b: tensor<1536x384xf32>, %c: tensor<512x4096xf32>, %d: tensor<512x32768xf32>)
      -> (tensor<9000x16xf32>, tensor<1536x384xf32>, tensor<512x4096xf32>, tensor<512x32768xf32>) {
    %0 = ingot.softmax %a axis 1 : tensor<9000x16xf32>
    %1 = ingot.softmax %b axis 1 : tensor<1536x384xf32>
    %2 = ingot.softmax %c axis 1 : tensor<512x4096xf32>
    %3 = ingot.softmax %d axis 1 : tensor<512x32768xf32>
    return %0, %1, %2, %3 : tensor<9000x16xf32>, tensor<1536x384xf32>, tensor<512x4096xf32>, tensor<512x32768xf32>
  }
}

// -----

// Few long rows take many blocks each, and fewer the more rows there are.
// CHECK-LABEL: module @chunks
// CHECK: <kind = row, vector_loop = {{.}}, lanes = 4, vectors = 4, threads = 256>
// CHECK: ingot.summarize exponentials {{.*}}512xf32>
// CHECK: <kind = row, vector_loop = {{.}}, lanes = 4, vectors = 4, threads = 256>
// CHECK: given
// CHECK: ingot.summarize exponentials {{.*}} tensor<32x64xf32>
module @chunks attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<1x8388608xf32>, %b: tensor<32x8388608xf32>) -> (tensor<1x8388608xf32>, tensor<32x8388608xf32>) {
    %0 = ingot.softmax %a axis 1 : tensor<1x8388608xf32>
    %1 = ingot.softmax %b axis 1 : tensor<32x8388608xf32>
    return %0, %1 : tensor<1x8388608xf32>, tensor<32x8388608xf32>
  }
}

// -----

// A run has 16 bytes unless the rows would start it unaligned. Rows along an
// outer axis have their lanes, and neighbouring teams, along the inner one.
// CHECK-LABEL: module @lanes
// CHECK: <kind = row, vector_loop = 1, lanes = 8,
// CHECK: <kind = row, vector_loop = 1, vectors = 11,
// CHECK: <kind = row, vector_loop = 1, lanes = 4, vectors = 4, task_rows = 8, threads = 128>
module @lanes attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<2048x768xf16>, %b: tensor<2048x333xf32>, %c: tensor<64x8192xf32>)
      -> (tensor<2048x768xf16>, tensor<2048x333xf32>, tensor<64x8192xf32>) {
    %0 = ingot.norm centered %a axis 1 epsilon 1.0e-5 : tensor<2048x768xf16>
    %1 = ingot.norm %b axis 1 epsilon 1.0e-5 : tensor<2048x333xf32>
    %2 = ingot.softmax %c axis 0 : tensor<64x8192xf32>
    return %0, %1, %2 : tensor<2048x768xf16>, tensor<2048x333xf32>, tensor<64x8192xf32>
  }
}

// -----

// Few queries make small tiles, so that there are blocks for the whole device.
// CHECK-LABEL: module @attention
// CHECK: <kind = attention, {{.*}} rows = 2, unroll = 128, task_rows = 8, task_columns = 32, threads = 128>
// CHECK: <kind = attention, {{.*}} rows = 4, unroll = 32, task_rows = 64, task_columns = 64, threads = 128>
module @attention attributes {ingot.target = "cuda"} {
  func.func @main(%a: tensor<4x384x32xf32>, %b: tensor<16x2048x64xf32>) -> (tensor<4x384x32xf32>, tensor<16x2048x64xf32>) {
    %0 = ingot.attention %a, %a, %a {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<4x384x32xf32>, tensor<4x384x32xf32>, tensor<4x384x32xf32> -> tensor<4x384x32xf32>
    %1 = ingot.attention %b, %b, %b {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<16x2048x64xf32>, tensor<16x2048x64xf32>, tensor<16x2048x64xf32> -> tensor<16x2048x64xf32>
    return %0, %1 : tensor<4x384x32xf32>, tensor<16x2048x64xf32>
  }
}

// -----

// A matrix-vector product has a team for each row. A vector-matrix product has
// its teams side by side. With many results, each takes one thread.
// CHECK-LABEL: module @reductions
// CHECK: <kind = row, vector_loop = 1, lanes = 4, vectors = 4, task_rows = 2, threads = 128>
// CHECK: <kind = row, vector_loop = 0, lanes = 4, vectors = 4, task_rows = 8, threads = 1024>
// CHECK: <kind = window,
module @reductions attributes {ingot.target = "cuda"} {
  func.func @main(%w: tensor<4096x1024xf32>, %x: tensor<1024xf32>, %v: tensor<2048x4096xf32>, %y: tensor<2048xf32>,
                  %z: tensor<64x262144xf32>) -> (tensor<4096xf32>, tensor<4096xf32>, tensor<262144xf32>) {
    %zero = arith.constant 0.0 : f32
    %few = tensor.empty() : tensor<4096xf32>
    %many = tensor.empty() : tensor<262144xf32>
    %a = linalg.fill ins(%zero : f32) outs(%few : tensor<4096xf32>) -> tensor<4096xf32>
    %b = linalg.fill ins(%zero : f32) outs(%many : tensor<262144xf32>) -> tensor<262144xf32>
    %0 = linalg.matvec ins(%w, %x : tensor<4096x1024xf32>, tensor<1024xf32>) outs(%a : tensor<4096xf32>) -> tensor<4096xf32>
    %1 = linalg.vecmat ins(%y, %v : tensor<2048xf32>, tensor<2048x4096xf32>) outs(%a : tensor<4096xf32>) -> tensor<4096xf32>
    %2 = linalg.reduce { arith.addf } ins(%z : tensor<64x262144xf32>) outs(%b : tensor<262144xf32>) dimensions = [0]
    return %0, %1, %2 : tensor<4096xf32>, tensor<4096xf32>, tensor<262144xf32>
  }
}
