// RUN: ingot-opt %s --ingot-lower-assertions | FileCheck %s

// CHECK-LABEL: func.func @host(
// CHECK: cf.cond_br %arg0, ^bb1, ^[[FAILED:[a-z0-9_]+]](%c5_i32 : i32)
// CHECK: cf.cond_br %arg1, ^bb2, ^[[FAILED]](%c4_i32 : i32)
// CHECK: ^[[FAILED]](%[[STATUS:[a-z0-9_]+]]: i32):
// CHECK-NEXT: %[[NOTHING:.*]] = ub.poison : index
// CHECK-NEXT: return %[[STATUS]], %[[NOTHING]]
func.func @host(%equal: i1, %small: i1, %size: index) -> (i32, index) {
  %ok = arith.constant 0 : i32
  cf.assert %equal, "sizes differ"
  cf.assert %small, "too large" {ingot.status = 4 : i32}
  return %ok, %size : i32, index
}

// CHECK-LABEL: func.func @kernel(
// CHECK: ^bb2(%[[STATUS:[a-z0-9_]+]]: i32):
// CHECK: memref.atomic_rmw assign %[[STATUS]], %arg1
// CHECK-NEXT: return
func.func @kernel(%equal: i1, %word: memref<1xi32> {ingot.role = "status"}) {
  cf.assert %equal, "sizes differ"
  return
}
