// RUN: ingot-opt %s --ingot-hoist-allocas | FileCheck %s

// CHECK-LABEL: func.func @tile(
// CHECK-NEXT: memref.alloca() : memref<6xindex>
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store
func.func @tile(%n: index) {
  scf.for %i = %n to %n step %n {
    %tile = memref.alloca() : memref<6xindex>
    memref.store %i, %tile[%i] : memref<6xindex>
  }
  return
}
