// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=" tosa."

// CHECK-LABEL: func.func @branch_on_rank_1
// CHECK: ingot.view %arg0 {{.*}} to tensor<i1>
// CHECK: scf.if
// CHECK:   math.exp
func.func @branch_on_rank_1(%condition: tensor<1xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.cond_if %condition (%a = %x) : tensor<1xi1> (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %1 = tosa.exp %a : (tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %1 : tensor<4xf32>
  } else {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @inexact_rescale_of_known_size
// CHECK: linalg.generic {{.*}} outs(%{{.+}} : tensor<4xi8>)
// CHECK:   arith.shrsi
func.func @inexact_rescale_of_known_size(%known: tensor<4xi32>) -> tensor<?xi8> {
  %x = tensor.cast %known : tensor<4xi32> to tensor<?xi32>
  %multiplier = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<33> : tensor<1xi8>} : () -> tensor<1xi8>
  %x_zero = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %y_zero = "tosa.const"() {values = dense<5> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %multiplier, %shift, %x_zero, %y_zero {scale32 = true, per_channel = false,
           rounding_mode = INEXACT_ROUND, input_unsigned = false, output_unsigned = false}
      : (tensor<?xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<?xi8>
  return %0 : tensor<?xi8>
}

// -----

// CHECK-LABEL: func.func @transposed_convolution
// CHECK: linalg.generic {{.*}} "reduction", "reduction", "reduction"]
func.func @transposed_convolution(%x: tensor<1x4x4x2xf32>, %w: tensor<3x2x2x2xf32>,
                                  %bias: tensor<3xf32>) -> tensor<1x8x8x3xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zero, %zero
      {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x4x4x2xf32>, tensor<3x2x2x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>)
      -> tensor<1x8x8x3xf32>
  return %0 : tensor<1x8x8x3xf32>
}
