// RUN: ingot-opt %s --ingot-expand-checked-index --cse | FileCheck %s

// CHECK-LABEL: func.func @scalar(
// CHECK-SAME: %[[INDEX:[a-z0-9_]+]]: index, %[[WORD:[a-z0-9_]+]]:
// CHECK-NOT: cf.assert
// CHECK: %[[OUTSIDE:.*]] = arith.cmpi uge, %[[INDEX]], %c100
// CHECK-NOT: cf.assert
// CHECK: scf.if %[[OUTSIDE]] {
// CHECK: memref.atomic_rmw assign %c6_i32, %[[WORD]]
// CHECK: %[[LOW:.*]] = arith.maxsi %[[INDEX]], %c0
// CHECK: %[[ROW:.*]] = arith.minsi %[[LOW]], %c99
// CHECK: return %[[ROW]]
func.func @scalar(%index: index, %word: memref<1xi32> {ingot.role = "status"}) -> index {
  %c100 = arith.constant 100 : index
  %row = ingot.checked_index %index, %c100 : index
  return %row : index
}

// CHECK-LABEL: func.func @lanes(
// CHECK: %[[ANY:.*]] = vector.reduction <or>, %{{.*}} : vector<8xi1>
// CHECK: cf.assert %{{.*}}, "an indexed axis is empty" {ingot.status = 6 : i32}
// CHECK: scf.if %[[ANY]]
// CHECK: arith.minsi %{{.*}} : vector<8xindex>
func.func @lanes(%index: vector<8xindex>, %size: index,
                 %word: memref<1xi32> {ingot.role = "status"}) -> vector<8xindex> {
  %rows = ingot.checked_index %index, %size : vector<8xindex>
  return %rows : vector<8xindex>
}

// CHECK-LABEL: func.func @host(
// CHECK-SAME: %[[INDEX:[a-z0-9_]+]]: index,
// CHECK: cf.assert %{{.*}}, "an indexed axis is empty" {ingot.status = 6 : i32}
// CHECK: cf.assert %{{.*}}, "an index is out of range" {ingot.status = 6 : i32}
// CHECK: return %[[INDEX]]
func.func @host(%index: index, %size: index) -> index {
  %row = ingot.checked_index %index, %size : index
  return %row : index
}
