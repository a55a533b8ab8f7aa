// RUN: ingot-opt %s --split-input-file --ingot-stage-import --ingot-stage-raise --ingot-fuse --ingot-schedule-winograd --ingot-pack-weights | FileCheck %s

// The filter keeps its size, and has the taps of each channel together. Small images share a task.
// CHECK-LABEL: module @padded
// CHECK: tensor<64x3x3x128xf32, #ingot.panels<width = 16>>
// CHECK: kind = winograd, {{.*}} row_loop = 0, {{.*}} task_rows = 16, {{.*}} patch_height = 4, patch_width = 4>
module @padded attributes {ingot.target = "x86-64-v3"} {
  func.func @main(%x: tensor<?x8x8x64xf32>) -> tensor<?x8x8x128xf32> {
    %w = ingot.weight <type = tensor<128x3x3x64xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
        : (tensor<?x8x8x64xf32>, tensor<128x3x3x64xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x8x8x128xf32>
    return %0 : tensor<?x8x8x128xf32>
  }
}

// -----

// Fusion has merged a row of taps with the channels.
// CHECK-LABEL: module @unpadded
// CHECK: tensor<64x3x3x32xf32, #ingot.panels<
// CHECK: kind = winograd
module @unpadded attributes {ingot.target = "x86-64-v3"} {
  func.func @main(%x: tensor<1x18x18x64xf32>) -> tensor<1x16x16x32xf32> {
    %w = ingot.weight <type = tensor<32x3x3x64xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
        : (tensor<1x18x18x64xf32>, tensor<32x3x3x64xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x16x32xf32>
    return %0 : tensor<1x16x16x32xf32>
  }
}

// -----

// With three channels the transforms cost more than they save.
// CHECK-LABEL: module @first_layer
// CHECK-NOT: winograd
module @first_layer attributes {ingot.target = "x86-64-v3"} {
  func.func @main(%x: tensor<1x64x64x3xf32>) -> tensor<1x64x64x32xf32> {
    %w = ingot.weight <type = tensor<32x3x3x3xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
        : (tensor<1x64x64x3xf32>, tensor<32x3x3x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x64x64x32xf32>
    return %0 : tensor<1x64x64x32xf32>
  }
}

// -----

// So does the filter's, for one patch.
// CHECK-LABEL: module @few_pixels
// CHECK-NOT: winograd
module @few_pixels attributes {ingot.target = "x86-64-v3"} {
  func.func @main(%x: tensor<1x3x3x256xf32>) -> tensor<1x3x3x256xf32> {
    %w = ingot.weight <type = tensor<256x3x3x256xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
        : (tensor<1x3x3x256xf32>, tensor<256x3x3x256xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x256xf32>
    return %0 : tensor<1x3x3x256xf32>
  }
}

// -----

// CHECK-LABEL: module @local_bound
// CHECK-NOT: winograd
// CHECK: arith.mulf {{.*}} {ingot.direct}
module @local_bound attributes {ingot.target = "x86-64-v3"} {
  func.func @main(%x: tensor<1x18x18x64xf32>) -> tensor<1x16x16x32xf32> {
    %w = ingot.weight <type = tensor<32x3x3x64xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, local_bound = true}
        : (tensor<1x18x18x64xf32>, tensor<32x3x3x64xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x16x32xf32>
    return %0 : tensor<1x16x16x32xf32>
  }
}

// -----

// CHECK-LABEL: module @riscv
// CHECK-NOT: winograd
module @riscv attributes {ingot.target = "riscv64"} {
  func.func @main(%x: tensor<1x18x18x64xf32>) -> tensor<1x16x16x32xf32> {
    %w = ingot.weight <type = tensor<32x3x3x64xf32>, data = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>, strides = [0, 1, 0, 0]>
    %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %0 = tosa.conv2d %x, %w, %zero, %zero, %zero
        {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
        : (tensor<1x18x18x64xf32>, tensor<32x3x3x64xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x16x32xf32>
    return %0 : tensor<1x16x16x32xf32>
  }
}
