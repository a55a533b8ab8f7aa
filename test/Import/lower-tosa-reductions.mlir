// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=" tosa."

// CHECK-LABEL: func.func @matmul
// CHECK:      cf.assert %{{.+}}, "tosa.matmul: the columns of A and the rows of B must be equal"
// CHECK:      linalg.fill {{.*}} -> tensor<2x3x5xf32>
// CHECK:      linalg.generic
// CHECK-SAME:   -> (d0, d1, d3)>, {{.*}} -> (0, d3, d2)>, {{.*}} -> (d0, d1, d2)>
// CHECK-SAME:   ["parallel", "parallel", "parallel", "reduction"]
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   arith.extf
// CHECK-NEXT:   arith.extf
// CHECK-NEXT:   arith.mulf
// CHECK-NEXT:   arith.addf
// CHECK-NEXT:   linalg.yield
// CHECK:      arith.truncf
func.func @matmul(%a: tensor<2x3x?xf16>, %b: tensor<1x4x5xf16>) -> tensor<2x3x5xf16> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf16>} : () -> tensor<1xf16>
  %0 = tosa.matmul %a, %b, %zero, %zero
      : (tensor<2x3x?xf16>, tensor<1x4x5xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<2x3x5xf16>
  return %0 : tensor<2x3x5xf16>
}

// -----

// CHECK-LABEL: func.func @quantized_convolution
// CHECK:      %[[ZERO:.+]] = arith.constant -3 : i8
// CHECK:      tensor.pad %arg0 low[0, 0, 1, 0] high[0, 1, 1, 0]
// CHECK:        tensor.yield %[[ZERO]]
// CHECK:      linalg.generic
// CHECK-SAME:   -> (d0, d1 * 2 + d4, d2 + d5, d6)>, {{.*}} -> (d3, d4, d5, d6)>
// CHECK:        arith.constant -3 : i32
// CHECK-NEXT:   arith.subi
// CHECK-NEXT:   arith.extsi
// CHECK-NEXT:   arith.muli
// CHECK:      linalg.generic {{.*}} -> (0)>{{.*}} %arg2
func.func @quantized_convolution(%x: tensor<?x8x8x3xi8>, %w: tensor<4x3x3x3xi8>,
                                 %bias: tensor<1xi32>) -> tensor<?x4x8x4xi32> {
  %x_zero = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %w_zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %bias, %x_zero, %w_zero {acc_type = i32, pad = array<i64: 0, 1, 1, 1>,
           stride = array<i64: 2, 1>, dilation = array<i64: 1, 1>}
      : (tensor<?x8x8x3xi8>, tensor<4x3x3x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<?x4x8x4xi32>
  return %0 : tensor<?x4x8x4xi32>
}

// -----

// CHECK-LABEL: func.func @grouped_convolution
// CHECK:      linalg.generic
// CHECK-SAME:   -> (d0, d1 + d5, d2 + d6, d3 * 2 + d7)>, {{.*}} -> (d3 * 3 + d4, d5, d6, d7)>
// CHECK-NOT:  linalg.generic
// CHECK:      ingot.view {{.*}} tensor<1x5x5x2x3xf32> to tensor<1x5x5x6xf32>
// CHECK-NEXT: return
func.func @grouped_convolution(%x: tensor<1x5x5x4xf32>, %w: tensor<6x1x1x2xf32>) -> tensor<1x5x5x6xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>,
           stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x5x5x4xf32>, tensor<6x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x5x5x6xf32>
  return %0 : tensor<1x5x5x6xf32>
}

// -----

// CHECK-LABEL: func.func @depthwise_on_dynamic_rows
// CHECK:      cf.assert %{{.+}}, "tosa.depthwise_conv2d: the input's size along axis 1 must be at least 4"
// CHECK:      linalg.generic
// CHECK-SAME:   -> (d0, d1 + d4 * 2, d2 + d5, d3)>, {{.*}} -> (d4, d5, d3, 0)>
func.func @depthwise_on_dynamic_rows(%x: tensor<1x?x5x4xf32>, %w: tensor<3x3x4x1xf32>) -> tensor<1x?x3x4xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>,
           stride = array<i64: 1, 1>, dilation = array<i64: 2, 1>}
      : (tensor<1x?x5x4xf32>, tensor<3x3x4x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x?x3x4xf32>
  return %0 : tensor<1x?x3x4xf32>
}

// -----

// CHECK-LABEL: func.func @max_pool
// CHECK: %[[LOWEST:.+]] = arith.constant 0xFF800000
// CHECK:   tensor.yield %[[LOWEST]]
// CHECK: arith.constant 0xFF800000
// CHECK: arith.maximumf
func.func @max_pool(%x: tensor<1x3x3x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 1, 0, 1>}
      : (tensor<1x3x3x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// -----

// CHECK-LABEL: func.func @average_pools
// CHECK-NOT: linalg.index
// CHECK:     %[[SIX:.+]] = arith.constant 6.000000e+00
// CHECK:     arith.divf %{{.+}}, %[[SIX]]
// CHECK:     linalg.index 1
// CHECK-NOT: linalg.index
// CHECK:     arith.divf
func.func @average_pools(%x: tensor<1x4x3x2xf32>) -> tensor<1x3x1x2xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.avg_pool2d %x, %zero, %zero {acc_type = f32, kernel = array<i64: 2, 3>,
           stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x1x2xf32>
  %1 = tosa.avg_pool2d %0, %zero, %zero {acc_type = f32, kernel = array<i64: 3, 1>,
           stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 0, 0>}
      : (tensor<1x3x1x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x1x2xf32>
  return %1 : tensor<1x3x1x2xf32>
}

// -----

// CHECK-LABEL: func.func @reductions
// CHECK:      linalg.fill {{.*}} -> tensor<2x4xf32>
// CHECK:      linalg.generic {{.*}} -> (d0, d2, d1)>{{.*}} ["parallel", "parallel", "reduction"]
// CHECK:      arith.truncf
// CHECK:      arith.constant 0x7C00 : f16
// CHECK:      arith.minimumf
func.func @reductions(%x: tensor<2x?x4xf16>) -> tensor<2x1x1xf16> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x?x4xf16>) -> tensor<2x1x4xf16>
  %1 = tosa.reduce_min %0 {axis = 2 : i32} : (tensor<2x1x4xf16>) -> tensor<2x1x1xf16>
  return %1 : tensor<2x1x1xf16>
}
