// RUN: ingot-opt %s --ingot-guard-divisors | FileCheck %s

// CHECK-LABEL: @unknown
// CHECK: %[[ZERO:.*]] = arith.cmpi eq, %arg1
// CHECK: %[[LOWEST:.*]] = arith.cmpi eq, %arg0
// CHECK: %[[TRAPS:.*]] = arith.select %{{.*}}, %[[LOWEST]], %[[ZERO]]
// CHECK: %[[SAFE:.*]] = arith.select %[[TRAPS]], %{{.*}}, %arg1
// CHECK: arith.remsi %arg0, %[[SAFE]]
func.func @unknown(%x: vector<4xi8>, %y: vector<4xi8>) -> vector<4xi8> {
  %r = arith.remsi %x, %y : vector<4xi8>
  return %r : vector<4xi8>
}

// CHECK-LABEL: @positive
// CHECK-NOT: arith.select
func.func @positive(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %q = arith.divsi %x, %three : i32
  return %q : i32
}
