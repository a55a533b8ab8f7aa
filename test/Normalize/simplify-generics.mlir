// RUN: ingot-opt %s --split-input-file --ingot-generalize --ingot-simplify-generics --cse | FileCheck %s

// CHECK-LABEL: @splat_input
// CHECK: %[[TWO:.*]] = arith.constant 2.000000e+00 : f32
// CHECK: %[[EMPTY:.*]] = tensor.empty()
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<8xf32>) outs(%[[EMPTY]] :
// CHECK: arith.mulf %{{.*}}, %[[TWO]]
func.func @splat_input(%x: tensor<8xf32>) -> tensor<8xf32> {
  %two = arith.constant dense<2.0> : tensor<8xf32>
  %0 = linalg.mul ins(%x, %two : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// CHECK-LABEL: @bias_as_start
// CHECK: %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK: %[[START:.*]] = linalg.fill ins(%[[ZERO]] : f32)
// CHECK: %[[PRODUCT:.*]] = linalg.generic {{.*}} outs(%[[START]] :
// CHECK: linalg.generic {{.*}} ins(%[[PRODUCT]], %arg1 :
// CHECK: arith.addf
func.func @bias_as_start(%a: tensor<4x4xf32>, %bias: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%bias : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
