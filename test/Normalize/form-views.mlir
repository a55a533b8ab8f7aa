// RUN: ingot-opt %s --split-input-file --ingot-generalize --ingot-form-views --cse | FileCheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[VIEW:.*]] = ingot.view %arg0 offset [32] sizes [2, 6, 32] strides [32, 128, 1]
// CHECK-NEXT: return %[[VIEW]]
func.func @chain(%x: tensor<6x128xf32>) -> tensor<2x6x32xf32> {
  %heads = tensor.expand_shape %x [[0], [1, 2]] output_shape [6, 4, 32] : tensor<6x128xf32> into tensor<6x4x32xf32>
  %empty = tensor.empty() : tensor<4x6x32xf32>
  %moved = linalg.transpose ins(%heads : tensor<6x4x32xf32>) outs(%empty : tensor<4x6x32xf32>) permutation = [1, 0, 2]
  %some = tensor.extract_slice %moved[1, 0, 0] [2, 6, 32] [1, 1, 1] : tensor<4x6x32xf32> to tensor<2x6x32xf32>
  return %some : tensor<2x6x32xf32>
}

// -----

// No strides say a flattened transpose.
// CHECK-LABEL: @needs_a_copy
// CHECK: ingot.view %arg0 offset [0] sizes [3, 2] strides [1, 3]
// CHECK: %[[COPY:.*]] = linalg.generic
// CHECK: ingot.view %[[COPY]] offset [0] sizes [6] strides [1]
func.func @needs_a_copy(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<3x2xf32>
  %moved = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%empty : tensor<3x2xf32>) permutation = [1, 0]
  %flat = tensor.collapse_shape %moved [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  return %flat : tensor<6xf32>
}

// -----

// CHECK-LABEL: @dynamic_size
// CHECK: %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK: %[[COUNT:.*]] = arith.muli %[[ROWS]], %c4
// CHECK: return %[[COUNT]]
func.func @dynamic_size(%x: tensor<?x4xf32>) -> index {
  %c0 = arith.constant 0 : index
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %count = tensor.dim %flat, %c0 : tensor<?xf32>
  return %count : index
}
