// RUN: ingot-opt %s --split-input-file --ingot-narrow-reductions | FileCheck %s

#terms = affine_map<(i, k) -> (k)>
#sums = affine_map<(i, k) -> (i)>

// The last sum has one term, so it goes on with one that its guard drops.
// CHECK-LABEL: @pairs(
// CHECK: %[[LIST:.*]] = ingot.weight {{.*}} dense<{{\[\[}}0, 2, 4, 6, 8], [1, 3, 5, 7, 0]]>
// CHECK: linalg.generic {{.*}} ins(%[[LIST]] : tensor<2x5xi32>)
// CHECK-NEXT: ^bb0(%[[ENTRY:.*]]: i32,
// CHECK: %[[K:.*]] = arith.index_cast %[[ENTRY]]
// CHECK: tensor.extract %arg0[%[[K]]]
// CHECK: arith.divui %[[K]]
// CHECK: arith.select
func.func @pairs(%x: tensor<9xf32>, %zeros: tensor<5xf32>) -> tensor<5xf32> {
  %c2 = arith.constant 2 : index
  %y = linalg.generic {indexing_maps = [#terms, #sums], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<9xf32>) outs(%zeros : tensor<5xf32>) {
  ^bb0(%element: f32, %sum: f32):
    %i = linalg.index 0 : index
    %k = linalg.index 1 : index
    %half = arith.divui %k, %c2 : index
    %hit = arith.cmpi eq, %half, %i : index
    %next = arith.addf %sum, %element : f32
    %kept = arith.select %hit, %next, %sum : f32
    linalg.yield %kept : f32
  } -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// -----

#terms = affine_map<(n, i, k) -> (n, k)>
#maxima = affine_map<(n, i, k) -> (n, i)>

// The guard selects the identity of a maximum, and part of it depends on data.
// The batch becomes the innermost loop.
// CHECK-LABEL: @batch(
// CHECK: ingot.view %arg0 offset [0] sizes [32, 8] strides [1, 32]
// CHECK: %[[Y:.*]] = linalg.generic {{.*}} ins(%{{.*}} : tensor<4x1xi32>) outs(%{{.*}} : tensor<4x8xf32>)
// CHECK: ingot.view %[[Y]] offset [0] sizes [8, 4] strides [1, 8]
func.func @batch(%x: tensor<8x32xf32>) -> tensor<8x4xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<8x4xf32>
  %init = linalg.fill ins(%lowest : f32) outs(%empty : tensor<8x4xf32>) -> tensor<8x4xf32>
  %y = linalg.generic {indexing_maps = [#terms, #maxima],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x : tensor<8x32xf32>) outs(%init : tensor<8x4xf32>) {
  ^bb0(%element: f32, %top: f32):
    %i = linalg.index 1 : index
    %k = linalg.index 2 : index
    %hit = arith.cmpi eq, %k, %i : index
    %small = arith.cmpf olt, %element, %one : f32
    %both = arith.andi %hit, %small : i1
    %term = arith.select %both, %element, %lowest : f32
    %next = arith.maximumf %top, %term : f32
    linalg.yield %next : f32
  } -> tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}

// -----

#terms = affine_map<(i, k) -> (k)>
#sums = affine_map<(i, k) -> (i)>

// A triangle keeps every term of its last sum, and 1 is no identity of a sum.
// CHECK-LABEL: @stays(
// CHECK-NOT: ingot.weight
// CHECK: return
func.func @stays(%x: tensor<32xf32>, %zeros: tensor<32xf32>) -> tensor<32xf32> {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %y = linalg.generic {indexing_maps = [#terms, #sums], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<32xf32>) outs(%zeros : tensor<32xf32>) {
  ^bb0(%element: f32, %sum: f32):
    %i = linalg.index 0 : index
    %k = linalg.index 1 : index
    %hit = arith.cmpi ule, %k, %i : index
    %term = arith.select %hit, %element, %zero : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<32xf32>
  %z = linalg.generic {indexing_maps = [#terms, #sums], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<32xf32>) outs(%y : tensor<32xf32>) {
  ^bb0(%element: f32, %sum: f32):
    %i = linalg.index 0 : index
    %k = linalg.index 1 : index
    %hit = arith.cmpi eq, %k, %i : index
    %term = arith.select %hit, %element, %one : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<32xf32>
  return %z : tensor<32xf32>
}
