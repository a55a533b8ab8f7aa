// RUN: ingot-opt %s --split-input-file --ingot-generalize | FileCheck %s

// CHECK-LABEL: @named
// CHECK: linalg.generic {{.*}} ["parallel", "parallel", "reduction"]
// CHECK: linalg.generic {{.*}} ["parallel", "parallel"]
// CHECK: math.exp
func.func @named(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.map { math.exp } ins(%0 : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>)
  return %1 : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @constants
// CHECK: ingot.weight <type = tensor<2xf32>, data = dense<[1.000000e+00, 2.000000e+00]>
// CHECK: %[[THREE:.*]] = arith.constant 3.000000e+00 : f32
// CHECK: linalg.generic {{.*}} ins(%[[THREE]] : f32)
// A boolean takes a byte in memory.
// CHECK: ingot.weight <type = tensor<2xi1>, data = dense<[1, 0]> : tensor<2xi8>>
func.func @constants() -> (tensor<2xf32>, tensor<9xf32>, tensor<2xi1>) {
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = arith.constant dense<3.0> : tensor<9xf32>
  %2 = arith.constant dense<[true, false]> : tensor<2xi1>
  return %0, %1, %2 : tensor<2xf32>, tensor<9xf32>, tensor<2xi1>
}

// -----

// CHECK-LABEL: @concatenations
// CHECK: tensor.concat dim(1)
// CHECK-NOT: tensor.concat
// CHECK-COUNT-2: tensor.insert_slice
func.func @concatenations(%a: tensor<?x4xf32>) -> (tensor<?x8xf32>, tensor<?x4xf32>) {
  %0 = tensor.concat dim(1) %a, %a : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x8xf32>
  %1 = tensor.concat dim(0) %a, %a : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0, %1 : tensor<?x8xf32>, tensor<?x4xf32>
}
