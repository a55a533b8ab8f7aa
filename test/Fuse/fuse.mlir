// RUN: ingot-opt %s --split-input-file --ingot-stage-import --ingot-stage-raise --ingot-fuse | FileCheck %s

// A 1x1 convolution becomes two loops and a reduction. Its bias, a residual of
// another shape and its activation follow it, and two of their values leave.
// CHECK-LABEL: func.func @main
// CHECK: %[[FUSED:.*]]:2 = ingot.fused {
// CHECK:   linalg.generic {{.*}} ["parallel", "parallel", "reduction"]
// CHECK:   linalg.generic {{.*}} ["parallel", "parallel"]
// CHECK:     arith.addf
// CHECK:     %[[SUM:.*]] = arith.addf
// CHECK:     %[[TANH:.*]] = math.tanh %[[SUM]]
// CHECK:     linalg.yield %[[SUM]], %[[TANH]]
// CHECK: } : tensor<6x32xf32>, tensor<6x32xf32>
// CHECK-NOT: ingot.fused
func.func @main(%x: tensor<6x1x1x8xf32>, %w: tensor<32x1x1x8xf32>, %bias: tensor<32xf32>,
                %residual: tensor<2x3x32xf32>) -> (tensor<2x3x32xf32>, tensor<2x3x32xf32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shape = tosa.const_shape {values = dense<[2, 3, 32]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.conv2d %x, %w, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<6x1x1x8xf32>, tensor<32x1x1x8xf32>, tensor<32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x1x1x32xf32>
  %1 = tosa.reshape %0, %shape : (tensor<6x1x1x32xf32>, !tosa.shape<3>) -> tensor<2x3x32xf32>
  %2 = tosa.add %1, %residual : (tensor<2x3x32xf32>, tensor<2x3x32xf32>) -> tensor<2x3x32xf32>
  %3 = tosa.tanh %2 : (tensor<2x3x32xf32>) -> tensor<2x3x32xf32>
  return %2, %3 : tensor<2x3x32xf32>, tensor<2x3x32xf32>
}

// -----

// A mask moves into a softmax across a reshape, which splits the softmax's rows.
// CHECK-LABEL: func.func @main
// CHECK: ingot.fused {
// CHECK:   %[[MASKED:.*]] = linalg.generic
// CHECK:     arith.addf
// CHECK:   ingot.softmax %[[MASKED]] axis 2 : tensor<2x3x16xf32>
// CHECK-NOT: ingot.fused
func.func @main(%x: tensor<2x3x16xf32>, %mask: tensor<2x1x16xf32>) -> tensor<6x16xf32> {
  %0 = tosa.add %x, %mask : (tensor<2x3x16xf32>, tensor<2x1x16xf32>) -> tensor<2x3x16xf32>
  %1 = tensor.collapse_shape %0 [[0, 1], [2]] : tensor<2x3x16xf32> into tensor<6x16xf32>
  %2 = ingot.softmax %1 axis 1 : tensor<6x16xf32>
  return %2 : tensor<6x16xf32>
}

// -----

// What is broadcast stays apart, or it would be computed again for each row.
// CHECK-LABEL: func.func @main
// CHECK: ingot.fused {
// CHECK:   math.exp
// CHECK: ingot.fused {
// CHECK:   arith.addf
func.func @main(%x: tensor<4x16xf32>, %row: tensor<1x16xf32>) -> tensor<4x16xf32> {
  %0 = tosa.exp %row : (tensor<1x16xf32>) -> tensor<1x16xf32>
  %1 = tosa.add %x, %0 : (tensor<4x16xf32>, tensor<1x16xf32>) -> tensor<4x16xf32>
  return %1 : tensor<4x16xf32>
}

// -----

// A pool keeps its own padding, which adds nothing. It cannot keep zeros.
// CHECK-LABEL: func.func @main
// CHECK: ingot.fused {
// CHECK:   tensor.pad
// CHECK-NOT: linalg.generic
// CHECK: ingot.fused {
// CHECK:   tensor.pad
// CHECK:   linalg.generic
// CHECK:     arith.maximumf
// CHECK-NOT: ingot.fused
func.func @main(%x: tensor<1x4x4x8xf32>) -> tensor<1x6x6x8xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x4x4x8xf32> to tensor<1x6x6x8xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}
      : (tensor<1x6x6x8xf32>) -> tensor<1x6x6x8xf32>
  return %1 : tensor<1x6x6x8xf32>
}

// -----

// The host cannot return a strided view, so a kernel copies it.
// CHECK-LABEL: func.func @main
// CHECK: %[[COPY:.*]] = ingot.fused {
// CHECK:   ingot.view %arg0 offset [0] sizes [3, 2] strides [1, 3]
// CHECK: return %[[COPY]]
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
