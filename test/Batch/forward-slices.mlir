// RUN: ingot-opt %s --split-input-file --ingot-forward-slices | FileCheck %s

// CHECK-LABEL: func.func @flat
// CHECK-SAME: (%[[Y:.*]]: tensor<12xf32>, %[[A:.*]]: tensor<4xf32>, %[[B:.*]]: tensor<4xf32>)
// CHECK: %[[LAST:.*]] = tensor.insert_slice %[[B]]
// CHECK: %[[KEPT:.*]] = ingot.view %[[Y]] offset [8] sizes [4]
// CHECK: %[[PART:.*]] = ingot.view %[[A]] offset [1] sizes [2]
// CHECK: %[[MIXED:.*]] = ingot.view %[[LAST]] offset [0] sizes [4]
// CHECK: return %[[KEPT]], %[[B]], %[[PART]], %[[MIXED]]
func.func @flat(%y: tensor<12xf32>, %a: tensor<4xf32>, %b: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, tensor<4xf32>) {
  %0 = tensor.insert_slice %a into %y[0] [4] [1] : tensor<4xf32> into tensor<12xf32>
  %1 = tensor.insert_slice %b into %0[3] [4] [1] : tensor<4xf32> into tensor<12xf32>
  %kept = ingot.view %1 offset [8] sizes [4] strides [1] : tensor<12xf32> to tensor<4xf32>
  %whole = ingot.view %1 offset [3] sizes [4] strides [1] : tensor<12xf32> to tensor<4xf32>
  %part = ingot.view %1 offset [1] sizes [2] strides [1] : tensor<12xf32> to tensor<2xf32>
  %mixed = ingot.view %1 offset [0] sizes [4] strides [1] : tensor<12xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %b into %1[8] [4] [1] : tensor<4xf32> into tensor<12xf32>
  return %kept, %whole, %part, %mixed : tensor<4xf32>, tensor<4xf32>, tensor<2xf32>, tensor<4xf32>
}

// -----

// Boxes side by side interleave in memory, and still do not overlap.
// CHECK-LABEL: func.func @boxes
// CHECK-SAME: (%[[Y:.*]]: tensor<4x4xf32>, %[[A:.*]]: tensor<2x2xf32>)
// CHECK: %[[BESIDE:.*]] = ingot.view %[[Y]] offset [2]
// CHECK: return %[[BESIDE]], %[[A]]
func.func @boxes(%y: tensor<4x4xf32>, %a: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %0 = tensor.insert_slice %a into %y[0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x4xf32>
  %beside = ingot.view %0 offset [2] sizes [2, 2] strides [4, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  %same = ingot.view %0 offset [0] sizes [2, 2] strides [4, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  %1 = tensor.insert_slice %a into %0[2, 2] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x4xf32>
  return %beside, %same : tensor<2x2xf32>, tensor<2x2xf32>
}

// -----

// An insertion at a run-time place may have written anything.
// CHECK-LABEL: func.func @dynamic
// CHECK: %[[ANYWHERE:.*]] = tensor.insert_slice
// CHECK: ingot.view %[[ANYWHERE]] offset [8]
func.func @dynamic(%y: tensor<12xf32>, %a: tensor<4xf32>, %at: index) -> tensor<4xf32> {
  %0 = tensor.insert_slice %a into %y[%at] [4] [1] : tensor<4xf32> into tensor<12xf32>
  %1 = tensor.insert_slice %a into %0[0] [4] [1] : tensor<4xf32> into tensor<12xf32>
  %read = ingot.view %1 offset [8] sizes [4] strides [1] : tensor<12xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %a into %1[4] [4] [1] : tensor<4xf32> into tensor<12xf32>
  return %read : tensor<4xf32>
}

// -----

// The first insertion is overwritten unread. The second is read before it is.
// CHECK-LABEL: func.func @overwritten
// CHECK-SAME: (%[[Y:.*]]: tensor<8xf32>, %[[A:.*]]: tensor<4xf32>, %[[B:.*]]: tensor<4xf32>)
// CHECK-NEXT: %[[READ:.*]] = tensor.insert_slice %[[B]] into %[[Y]][0]
// CHECK-NEXT: tensor.insert_slice %[[A]] into %[[READ]][0]
func.func @overwritten(%y: tensor<8xf32>, %a: tensor<4xf32>, %b: tensor<4xf32>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = tensor.insert_slice %a into %y[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %b into %0[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %2 = tensor.insert_slice %a into %1[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %1, %2 : tensor<8xf32>, tensor<8xf32>
}
