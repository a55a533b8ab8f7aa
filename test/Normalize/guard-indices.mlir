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

// -----

// A transfer may start at the end of its last axis, and then has no lanes.
// CHECK-LABEL: @transfer
// CHECK: %[[ROW:.*]] = ingot.checked_index %arg1, %c3
// CHECK: %[[NEAR:.*]] = arith.minsi %arg1, %c10
// CHECK: %[[COLUMN:.*]] = ingot.checked_index %[[NEAR]], %c11
// CHECK: vector.transfer_read %arg0[%[[ROW]], %[[COLUMN]]], %arg2 : tensor
func.func @transfer(%x: tensor<3x10xf32>, %at: index, %pad: f32) -> vector<8xf32> {
  %0 = vector.transfer_read %x[%at, %at], %pad {in_bounds = [true]} : tensor<3x10xf32>, vector<8xf32>
  return %0 : vector<8xf32>
}
