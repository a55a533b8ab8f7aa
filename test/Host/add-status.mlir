// RUN: ingot-opt %s --ingot-add-status | FileCheck %s

// CHECK-LABEL: func.func private @safe(%{{[a-z0-9_]+}}: memref<?xf32>) {
func.func private @safe(%out: memref<?xf32>) {
  return
}

// CHECK-LABEL: func.func private @gather(
// CHECK-SAME: memref<?xf32>, %{{[a-z0-9_]+}}: memref<1xi32> {ingot.role = "status"}, %{{[a-z0-9_]+}}: index
func.func private @gather(%out: memref<?xf32>, %begin: index, %end: index, %worker: index) {
  %row = ingot.checked_index %begin, %end : index
  return
}

// CHECK-LABEL: func.func @main(
// CHECK: %[[WORD:.*]] = memref.alloc() : memref<1xi32>
// CHECK: memref.store %c0_i32, %[[WORD]]
// CHECK: ingot.dispatch @safe outs(%{{[a-z0-9_]+}} : memref<?xf32>)
// CHECK: ingot.dispatch @gather {{.*}} outs(%{{[a-z0-9_]+}}, %[[WORD]] :
// CHECK: scf.while
// CHECK: memref.load %[[WORD]]
// CHECK: %[[MORE:.*]] = arith.andi
// CHECK: scf.condition(%[[MORE]])
// CHECK: %[[STATUS:.*]] = memref.load %[[WORD]]
// CHECK: return %[[STATUS]]
func.func @main(%n: index, %out: memref<?xf32>, %more: i1) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @safe outs(%out : memref<?xf32>)
  ingot.dispatch @gather tasks(%n) outs(%out : memref<?xf32>)
  scf.while : () -> () {
    scf.condition(%more)
  } do {
    scf.yield
  }
  return %ok : i32
}
