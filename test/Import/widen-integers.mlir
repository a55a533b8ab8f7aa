// RUN: ingot-opt %s --split-input-file --ingot-widen-integers | FileCheck %s

// CHECK-LABEL: func.func @accumulators
// CHECK-SAME:  -> tensor<1x2x2xi64>
// CHECK-NOT:   tosa.cast
// CHECK:       tosa.matmul {{.*}} -> tensor<1x2x2xi64>
// CHECK-NEXT:  return
func.func @accumulators(%x: tensor<1x2x2xi16>, %zero: tensor<1xi16>) -> tensor<1x2x2xi48> {
  %0 = tosa.matmul %x, %x, %zero, %zero
      : (tensor<1x2x2xi16>, tensor<1x2x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x2x2xi48>
  return %0 : tensor<1x2x2xi48>
}

// -----

// CHECK-LABEL: func.func @constant
// CHECK: dense<[-8, 7]> : tensor<2xi8>
func.func @constant() -> tensor<2xi4> {
  %0 = "tosa.const"() {values = dense<[-8, 7]> : tensor<2xi4>} : () -> tensor<2xi4>
  return %0 : tensor<2xi4>
}

// -----

// CHECK-LABEL: func.func @wraps_at_its_own_width(%arg0: tensor<2xi8>)
// CHECK: %[[NARROW:.+]] = tosa.cast %arg0 {{.*}} -> tensor<2xi4>
// CHECK: %[[SUM:.+]] = arith.addi %[[NARROW]], %[[NARROW]]
// CHECK: tosa.cast %[[SUM]] {{.*}} -> tensor<2xi8>
func.func @wraps_at_its_own_width(%x: tensor<2xi4>) -> tensor<2xi4> {
  %0 = arith.addi %x, %x : tensor<2xi4>
  return %0 : tensor<2xi4>
}
