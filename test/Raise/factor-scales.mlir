// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-factor-scales | FileCheck %s

#trait = {
  indexing_maps = [affine_map<(n, k) -> (k)>, affine_map<(n, k) -> (k, n)>, affine_map<(n, k) -> (n)>,
                   affine_map<(n, k) -> (n)>],
  iterator_types = ["parallel", "reduction"]}

// CHECK-LABEL: @bytes(
// CHECK: %[[SUMS:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}} outs(%{{.*}} : tensor<4xi32>)
// CHECK: arith.muli
// CHECK-NEXT: arith.addi
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]], %arg2 :
// CHECK: arith.sitofp
// CHECK-NEXT: arith.mulf
func.func @bytes(%a: tensor<8xi8>, %w: tensor<8x4xi8>, %scales: tensor<4xf32>) -> tensor<4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %y = linalg.generic #trait ins(%a, %w, %scales : tensor<8xi8>, tensor<8x4xi8>, tensor<4xf32>) outs(%zero : tensor<4xf32>) {
  ^bb0(%left: i8, %right: i8, %scale: f32, %sum: f32):
    %lhs = arith.uitofp %left : i8 to f32
    %steps = arith.sitofp %right : i8 to f32
    %rhs = arith.mulf %steps, %scale : f32
    %term = arith.mulf %lhs, %rhs : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// A sum of unknown length might not fit an i32, but its scale still moves.
// CHECK-LABEL: @unbounded(
// CHECK: %[[SUMS:.*]] = linalg.generic {{.*}}"reduction"{{.*}} outs(%{{.*}} : tensor<4xf32>)
// CHECK-COUNT-1: arith.mulf
// CHECK-NEXT: arith.addf
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]], %arg2 :
func.func @unbounded(%a: tensor<?xi8>, %w: tensor<?x4xi8>, %scales: tensor<4xf32>) -> tensor<4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %y = linalg.generic #trait ins(%a, %w, %scales : tensor<?xi8>, tensor<?x4xi8>, tensor<4xf32>) outs(%zero : tensor<4xf32>) {
  ^bb0(%left: i8, %right: i8, %scale: f32, %sum: f32):
    %lhs = arith.uitofp %left : i8 to f32
    %steps = arith.sitofp %right : i8 to f32
    %rhs = arith.mulf %steps, %scale : f32
    %term = arith.mulf %lhs, %rhs : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

#depth = affine_map<(k) -> (k)>

// A scale that differs between terms stays with them.
// CHECK-LABEL: @scale_per_term(
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 :
// CHECK-NOT: linalg.generic
func.func @scale_per_term(%x: tensor<8xf32>, %w: tensor<8xi8>, %scales: tensor<8xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %y = linalg.generic {indexing_maps = [#depth, #depth, #depth, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
      ins(%x, %w, %scales : tensor<8xf32>, tensor<8xi8>, tensor<8xf32>) outs(%zero : tensor<f32>) {
  ^bb0(%lhs: f32, %right: i8, %scale: f32, %sum: f32):
    %steps = arith.sitofp %right : i8 to f32
    %rhs = arith.mulf %steps, %scale : f32
    %term = arith.mulf %lhs, %rhs : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}
