// RUN: ingot-opt %s --split-input-file --ingot-restate-sizes=every=2 | FileCheck %s

// CHECK-LABEL: @dynamic
// CHECK-SAME:  (%[[X:[^:]*]]:
// CHECK-NEXT:  tensor.insert_slice
// CHECK-NEXT:  %[[SECOND:.*]] = tensor.insert_slice
// CHECK:       %[[ROWS:.*]] = tensor.dim %[[X]]
// CHECK:       %[[WHOLE:.*]] = ingot.view %[[SECOND]] offset [0] sizes [%[[ROWS]], 4] strides [4, 1]
// CHECK-NEXT:  tensor.insert_slice %{{.*}} into %[[WHOLE]]
// CHECK-NEXT:  tensor.insert_slice
!t = tensor<?x4xf32>
func.func @dynamic(%x: !t, %row: tensor<4xf32>) -> !t {
  %0 = tensor.insert_slice %row into %x[0, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
  %1 = tensor.insert_slice %row into %0[1, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
  %2 = tensor.insert_slice %row into %1[2, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
  %3 = tensor.insert_slice %row into %2[3, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
  return %3 : !t
}

// -----

// CHECK-LABEL: @static
// CHECK-NOT:   ingot.view
!t = tensor<4xf32>
func.func @static(%x: !t) -> !t {
  %0 = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %1 = linalg.exp ins(%0 : !t) outs(%0 : !t) -> !t
  %2 = linalg.exp ins(%1 : !t) outs(%1 : !t) -> !t
  return %2 : !t
}

// -----

// CHECK-LABEL: @asks_the_last
// CHECK-SAME:  (%[[X:[^:]*]]:
// CHECK:       linalg.exp
// CHECK:       %[[ROWS:.*]] = tensor.dim %[[X]]
// CHECK:       tensor.empty(%[[ROWS]])
!t = tensor<?xf32>
func.func @asks_the_last(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %n0 = tensor.dim %x, %c0 : !t
  %e0 = tensor.empty(%n0) : !t
  %0 = linalg.exp ins(%x : !t) outs(%e0 : !t) -> !t
  %n1 = tensor.dim %0, %c0 : !t
  %e1 = tensor.empty(%n1) : !t
  %1 = linalg.exp ins(%0 : !t) outs(%e1 : !t) -> !t
  return %1 : !t
}
