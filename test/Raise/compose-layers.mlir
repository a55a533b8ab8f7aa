// RUN: ingot-opt %s --ingot-compose-layers | FileCheck %s

#rows = affine_map<(m, n, k) -> (m, k)>
#matrix = affine_map<(m, n, k) -> (k, n)>
#sums = affine_map<(m, n, k) -> (m, n)>

// 1 * 4 + 2 * 5 + 3 * 6 is 32.
// CHECK-LABEL: @wide_in_the_middle(
// CHECK: %[[W:.*]] = ingot.weight {{.*}} dense<{{\[\[}}3.200000e+01], [1.500000e+01]]>
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[W]] :
// CHECK-NOT: linalg.generic
func.func @wide_in_the_middle(%x: tensor<5x2xf32>) -> tensor<5x1xf32> {
  %zero = arith.constant 0.0 : f32
  %first = ingot.weight <type = tensor<2x3xf32>, data = dense<[[1.0, 2.0, 3.0], [1.0, 1.0, 1.0]]> : tensor<2x3xf32>>
  %second = ingot.weight <type = tensor<3x1xf32>, data = dense<[[4.0], [5.0], [6.0]]> : tensor<3x1xf32>>
  %0 = tensor.empty() : tensor<5x3xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<5x3xf32>) -> tensor<5x3xf32>
  %h = linalg.generic {indexing_maps = [#rows, #matrix, #sums], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %first : tensor<5x2xf32>, tensor<2x3xf32>) outs(%1 : tensor<5x3xf32>) {
  ^bb0(%a: f32, %w: f32, %sum: f32):
    %term = arith.mulf %a, %w : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<5x3xf32>
  %2 = tensor.empty() : tensor<5x1xf32>
  %3 = linalg.fill ins(%zero : f32) outs(%2 : tensor<5x1xf32>) -> tensor<5x1xf32>
  %y = linalg.generic {indexing_maps = [#rows, #matrix, #sums], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%h, %second : tensor<5x3xf32>, tensor<3x1xf32>) outs(%3 : tensor<5x1xf32>) {
  ^bb0(%a: f32, %w: f32, %sum: f32):
    %term = arith.mulf %a, %w : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<5x1xf32>
  return %y : tensor<5x1xf32>
}
