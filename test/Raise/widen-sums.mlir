// RUN: ingot-opt %s --ingot-normalize --ingot-widen-sums | FileCheck %s

// CHECK-LABEL: @dot(
// CHECK: ^bb0(%[[A:.*]]: f16, %[[B:.*]]: f16, %[[SUM:.*]]: f32):
// CHECK-NEXT: %[[LHS:.*]] = arith.extf %[[A]]
// CHECK-NEXT: %[[RHS:.*]] = arith.extf %[[B]]
// CHECK-NEXT: %[[TERM:.*]] = arith.mulf %[[LHS]], %[[RHS]] : f32
// CHECK-NEXT: arith.addf %[[SUM]], %[[TERM]] : f32
// CHECK: arith.truncf %{{.*}} : f32 to f16
func.func @dot(%a: tensor<8xf16>, %b: tensor<8xf16>) -> tensor<f16> {
  %zero = arith.constant dense<0.0> : tensor<f16>
  %y = linalg.dot ins(%a, %b : tensor<8xf16>, tensor<8xf16>) outs(%zero : tensor<f16>) -> tensor<f16>
  return %y : tensor<f16>
}
