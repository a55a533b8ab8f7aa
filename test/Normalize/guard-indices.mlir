// RUN: ingot-opt %s --split-input-file --ingot-guard-indices | FileCheck %s

// Only the index that comes from data is checked.
// CHECK-LABEL: @gather
// CHECK: %[[ROW:.*]] = arith.index_cast
// CHECK: %[[COLUMN:.*]] = linalg.index 1
// CHECK: %[[CHECKED:.*]] = ingot.checked_index %[[ROW]], %c100
// CHECK: tensor.extract %{{.*}}[%[[CHECKED]], %[[COLUMN]]]
func.func @gather(%table: tensor<100x8xf32>, %ids: tensor<4xi32>, %out: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<4xi32>) outs(%out : tensor<4x8xf32>) {
  ^bb0(%id: i32, %unused: f32):
    %row = arith.index_cast %id : i32 to index
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<100x8xf32>
    linalg.yield %element : f32
  } -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// -----

// Three elements two apart fit in ten from the offsets 0 to 5.
// CHECK-LABEL: @slice
// CHECK: %[[OFFSET:.*]] = ingot.checked_index %arg1, %c6
// CHECK: tensor.extract_slice %arg0[%[[OFFSET]]] [3] [2]
func.func @slice(%x: tensor<10xf32>, %at: index) -> tensor<3xf32> {
  %0 = tensor.extract_slice %x[%at] [3] [2] : tensor<10xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}
