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

// -----

// CHECK-LABEL: @dead_position
// CHECK:      linalg.generic
// CHECK-NEXT: ^bb0(%[[X:.*]]: f32, %[[MOST:.*]]: f32):
// CHECK-NEXT:   %[[NEXT:.*]] = arith.maximumf %[[X]], %[[MOST]]
// CHECK-NEXT:   linalg.yield %[[NEXT]] : f32
func.func @dead_position(%x: tensor<8xf32>, %most: tensor<f32>, %at: tensor<index>) -> tensor<f32> {
  %0:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<8xf32>) outs(%most, %at : tensor<f32>, tensor<index>) {
  ^bb0(%element: f32, %running: f32, %position: index):
    %i = linalg.index 0 : index
    %next = arith.maximumf %element, %running : f32
    %greater = arith.cmpf ogt, %element, %running : f32
    %moved = arith.select %greater, %i, %position : index
    linalg.yield %next, %moved : f32, index
  } -> (tensor<f32>, tensor<index>)
  return %0#0 : tensor<f32>
}
