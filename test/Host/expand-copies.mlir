// RUN: ingot-opt %s --ingot-expand-copies | FileCheck %s

// CHECK-LABEL: func.func @strided(
// CHECK-SAME: %[[FROM:[a-z0-9_]+]]: memref<4xf32, strided<[8]>>, %[[TO:[a-z0-9_]+]]:
// CHECK: scf.for %[[I:.*]] = %c0 to %c4
// CHECK-NEXT: %[[ELEMENT:.*]] = memref.load %[[FROM]][%[[I]]]
// CHECK-NEXT: memref.store %[[ELEMENT]], %[[TO]][%[[I]]]
// CHECK-NOT: memref.copy
func.func @strided(%from: memref<4xf32, strided<[8]>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[8]>> to memref<4xf32>
  return
}

// CHECK-LABEL: func.func @contiguous(
// CHECK-NEXT: memref.copy
func.func @contiguous(%from: memref<4xf32, strided<[1], offset: ?>>, %to: memref<?xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[1], offset: ?>> to memref<?xf32>
  return
}
