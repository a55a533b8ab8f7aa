// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=" tosa."

// CHECK-LABEL: func.func @branch_on_rank_1
// CHECK: %[[TAKEN:.+]] = tensor.extract %arg0[%c0]
// CHECK: scf.if %[[TAKEN]]
// CHECK:   math.exp
// CHECK: else
// CHECK-NEXT: scf.yield %arg1
func.func @branch_on_rank_1(%condition: tensor<1xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.cond_if %condition (%a = %x) : tensor<1xi1> (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %1 = tosa.exp %a : (tensor<4xf32>) -> tensor<4xf32>
    tosa.yield %1 : tensor<4xf32>
  } else {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @loop
// CHECK: scf.while (%[[X:.+]] = %arg0)
// CHECK:   arith.cmpf ogt
// CHECK:   scf.condition(%{{.+}}) %[[X]]
// CHECK: do
// CHECK:   math.log
func.func @loop(%x: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %0 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
    %1 = tosa.greater %a, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%a: tensor<f32>):
    %1 = tosa.log %a : (tensor<f32>) -> tensor<f32>
    tosa.yield %1 : tensor<f32>
  }
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: func.func @branch_of_unknown_rank
// CHECK: scf.if %{{.+}} -> (tensor<4xf32>)
func.func @branch_of_unknown_rank(%condition: tensor<i1>, %x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = tosa.cond_if %condition (%a = %x) : tensor<i1> (tensor<4xf32>) -> tensor<*xf32> {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.exp %a : (tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  } else {
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %a : tensor<*xf32>
  }
  return %0 : tensor<*xf32>
}
