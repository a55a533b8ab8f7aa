// RUN: ingot-opt %s --split-input-file --ingot-outline | FileCheck %s

// Kernels that differ only in their data and its offset are one function.
// CHECK-LABEL: @twins
// CHECK: ingot.dispatch @generic_0 ins(%arg0, %c8 :
// CHECK: ingot.dispatch @generic_0 ins(%arg1, %c16 :
// CHECK: ingot.dispatch @generic_1
// CHECK: func.func private @generic_0(%[[X:.*]]: tensor<?xf32>, %[[OFFSET:.*]]: index) -> tensor<8xf32>
// CHECK:   ingot.view %[[X]] offset [%[[OFFSET]]] sizes [8] strides [1]
// CHECK: func.func private @generic_1
// CHECK-NOT: func.func private
func.func @twins(%x: tensor<16xf32>, %y: tensor<3x8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = ingot.fused {
    %v = ingot.view %x offset [8] sizes [8] strides [1] : tensor<16xf32> to tensor<8xf32>
    %p = ingot.softmax %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  %1 = ingot.fused {
    %v = ingot.view %y offset [16] sizes [8] strides [1] : tensor<3x8xf32> to tensor<8xf32>
    %p = ingot.softmax %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  %2 = ingot.fused {
    %v = ingot.view %y offset [16] sizes [8] strides [1] : tensor<3x8xf32> to tensor<8xf32>
    %p = ingot.softmax log %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  return %0, %1, %2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// -----

// A dynamic size is an argument, and the schedule goes with the function.
// CHECK-LABEL: @dynamic
// CHECK: ingot.dispatch @row_0 ins(%arg0, %{{.*}} : tensor<?x10xf32>, index)
// CHECK: func.func private @row_0(%[[X:.*]]: tensor<?xf32>, %[[ROWS:.*]]: index)
// CHECK-SAME: ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, lanes = 8>
// CHECK:   ingot.view %[[X]] offset [0] sizes [%[[ROWS]], 10] strides [10, 1]
func.func @dynamic(%x: tensor<?x10xf32>) -> tensor<?x10xf32> {
  %0 = ingot.fused schedule <kind = row, vector_loop = 1, lanes = 8> {
    %p = ingot.softmax %x axis 1 : tensor<?x10xf32>
    ingot.yield %p : tensor<?x10xf32>
  } : tensor<?x10xf32>
  return %0 : tensor<?x10xf32>
}
