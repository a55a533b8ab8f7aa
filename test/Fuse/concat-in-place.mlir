// RUN: ingot-opt %s --split-input-file --ingot-fuse --ingot-concat-in-place | FileCheck %s

// The second input is computed from the first, which it reads in the matrix. The third is an argument, so it is copied.
// CHECK-LABEL: @columns(
// CHECK:      %[[EMPTY:.*]] = tensor.empty() : tensor<5x24xf32>
// CHECK-NEXT: %[[A:.*]] = ingot.fused
// CHECK:        math.exp
// CHECK:        tensor.insert_slice %{{.*}} into %[[EMPTY]][0, 0] [5, 8] [1, 1]
// CHECK:      %[[B:.*]] = ingot.fused
// CHECK:        ingot.view %[[A]] offset [7] sizes [5, 8] strides [24, -1]
// CHECK:        tensor.insert_slice %{{.*}} into %[[A]][0, 8] [5, 8] [1, 1]
// CHECK:      %[[C:.*]] = ingot.fused
// CHECK:        tensor.insert_slice %{{.*}} into %[[B]][0, 16] [5, 8] [1, 1]
// CHECK-NOT:  tensor.concat
// CHECK:      return %[[C]]
#id = affine_map<(i, j) -> (i, j)>
#map = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
func.func @columns(%x: tensor<5x8xf32>) -> tensor<5x24xf32> {
  %empty = tensor.empty() : tensor<5x8xf32>
  %a = linalg.generic #map ins(%x : tensor<5x8xf32>) outs(%empty : tensor<5x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.exp %in : f32
    linalg.yield %0 : f32
  } -> tensor<5x8xf32>
  %mirrored = ingot.view %a offset [7] sizes [5, 8] strides [8, -1] : tensor<5x8xf32> to tensor<5x8xf32>
  %b = linalg.generic #map ins(%mirrored : tensor<5x8xf32>) outs(%empty : tensor<5x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.sqrt %in : f32
    linalg.yield %0 : f32
  } -> tensor<5x8xf32>
  %y = tensor.concat dim(1) %a, %b, %x : (tensor<5x8xf32>, tensor<5x8xf32>, tensor<5x8xf32>) -> tensor<5x24xf32>
  return %y : tensor<5x24xf32>
}

// -----

// A result of the function must be dense.
// CHECK-LABEL: @also_returned(
// CHECK-NOT: tensor.insert_slice
// CHECK: tensor.concat
#id = affine_map<(i, j) -> (i, j)>
#map = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
func.func @also_returned(%x: tensor<5x8xf32>) -> (tensor<5x16xf32>, tensor<5x8xf32>) {
  %empty = tensor.empty() : tensor<5x8xf32>
  %a = linalg.generic #map ins(%x : tensor<5x8xf32>) outs(%empty : tensor<5x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %0 = math.exp %in : f32
    linalg.yield %0 : f32
  } -> tensor<5x8xf32>
  %y = tensor.concat dim(1) %a, %x : (tensor<5x8xf32>, tensor<5x8xf32>) -> tensor<5x16xf32>
  return %y, %a : tensor<5x16xf32>, tensor<5x8xf32>
}
