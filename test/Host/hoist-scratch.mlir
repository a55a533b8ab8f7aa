// RUN: ingot-opt %s --ingot-hoist-scratch --cse | FileCheck %s

// CHECK-LABEL: func.func private @k(
// CHECK-SAME: %[[SCRATCH:[a-z0-9_]+]]: memref<?xi8>, %{{[a-z0-9_]+}}: index, %{{[a-z0-9_]+}}: index, %[[WORKER:[a-z0-9_]+]]: index)
// CHECK: %[[SLICE:.*]] = arith.muli %[[WORKER]], %c512
// CHECK: %[[SECOND:.*]] = arith.addi %[[SLICE]], %c448
// CHECK: memref.view %[[SCRATCH]][%[[SLICE]]][] : memref<?xi8> to memref<100xf32>
// CHECK: memref.view %[[SCRATCH]][%[[SECOND]]][] : memref<?xi8> to memref<2x3xi1>
func.func private @k(%out: memref<?xf32>, %begin: index, %end: index, %worker: index) {
  %row = memref.alloc() : memref<100xf32>
  %flags = memref.alloc() : memref<2x3xi1>
  func.call @use(%row, %flags) : (memref<100xf32>, memref<2x3xi1>) -> ()
  return
}
func.func private @use(memref<100xf32>, memref<2x3xi1>)

// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[WORKERS:[a-z0-9_]+]]: index {ingot.role = "workers"}
// CHECK: %[[BYTES:.*]] = arith.muli %[[WORKERS]], %c512
// CHECK: %[[SHARED:.*]] = memref.alloc(%[[BYTES]]) : memref<?xi8>
// CHECK: outs(%{{.*}}, %[[SHARED]] :
// CHECK: %[[SINGLE:.*]] = memref.alloc() : memref<512xi8>
// CHECK: outs(%{{.*}}, %[[SINGLE]] :
func.func @main(%out: memref<?xf32>) -> i32 {
  %ok = arith.constant 0 : i32
  %c8 = arith.constant 8 : index
  ingot.dispatch @k tasks(%c8) outs(%out : memref<?xf32>) {min_parallel = 8}
  ingot.dispatch @k tasks(%c8) outs(%out : memref<?xf32>) {min_parallel = 9}
  return %ok : i32
}
