// RUN: ingot-opt %s --ingot-stage-import --ingot-isolate | FileCheck %s

// Nothing joins the reduction, whose start moves into its group.
// CHECK-LABEL: func.func @main
// CHECK: %[[EXP:.*]] = ingot.fused {
// CHECK:   math.exp
// CHECK: %[[SUM:.*]] = ingot.fused {
// CHECK:   linalg.fill
// CHECK:   "reduction"]} ins(%[[EXP]] :
// CHECK: ingot.fused {
// CHECK:   math.log
// CHECK-NOT: ingot.fused
func.func @main(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = tosa.exp %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %2 = tosa.log %1 : (tensor<4x1xf32>) -> tensor<4x1xf32>
  return %2 : tensor<4x1xf32>
}
