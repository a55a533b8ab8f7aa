// RUN: ingot-opt %s --split-input-file --ingot-stage-import --ingot-jitter | FileCheck %s

// A sum accumulates in f64 beside the magnitudes of its terms, and moves by 32
// roundings of those. The input moves too.
// CHECK: name = "ingot.jitter", type = tensor<1xf64>
// CHECK-LABEL: func.func @main
// CHECK-SAME: (%[[X:.*]]: tensor<4x8xf32>, %[[JITTER:.*]]: tensor<1xf64>)
// CHECK: %[[MOVED:.*]] = linalg.generic {{.*}} ins(%[[X]] :
// CHECK:   tensor.extract %[[JITTER]]
// CHECK: %[[SUMS:.*]]:2 = linalg.generic {{.*}} "reduction"]} ins(%[[MOVED]] :
// CHECK:   %[[TERM:.*]] = arith.extf %{{.*}} : f32 to f64
// CHECK:   arith.addf %{{.*}}, %[[TERM]] : f64
// CHECK:   math.absf %[[TERM]] : f64
// CHECK: linalg.generic {{.*}} ins(%[[SUMS]]#0, %[[SUMS]]#1 :
// CHECK:   tensor.extract %[[JITTER]]
// CHECK:   arith.constant 1.9073486328125E-6 : f64
// CHECK:   math.floor
// CHECK:   arith.truncf %{{.*}} : f64 to f32
func.func @main(%x: tensor<4x8xf32>) -> tensor<4x1xf32> {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}

// -----

// What follows from constants is as exact on the tuned path, and so are
// integers. A promise about an operand is dropped.
// CHECK-LABEL: func.func @main
// CHECK-NOT: tensor.extract
// CHECK: math.exp %{{[a-z0-9_]*}} : f32
// CHECK-NOT: tensor.extract
// CHECK: return
func.func @main(%n: tensor<2xi32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %c = arith.constant dense<[-0.5, -1.5]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<2xf32>
  %0 = linalg.map ins(%c : tensor<2xf32>) outs(%empty : tensor<2xf32>) (%v: f32, %unused: f32) {
    %e = math.exp %v {ingot.nonpositive} : f32
    linalg.yield %e : f32
  }
  %1 = tosa.add %n, %n : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0, %1 : tensor<2xf32>, tensor<2xi32>
}
