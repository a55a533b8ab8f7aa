// RUN: ingot-opt %s --ingot-convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func internal @reversed(
// CHECK-NOT: nuw
// CHECK: llvm.getelementptr inbounds %
// CHECK-NOT: nuw
// CHECK: llvm.load
func.func private @reversed(%row: memref<4xf32, strided<[-1], offset: 3>>, %i: index) -> f32 {
  %element = memref.load %row[%i] : memref<4xf32, strided<[-1], offset: 3>>
  return %element : f32
}

// CHECK-LABEL: llvm.func @blocks(
// CHECK-SAME: no_unwind
// CHECK: llvm.sdiv
func.func @blocks(%n: index, %size: index) -> index {
  %blocks = arith.ceildivsi %n, %size : index
  return %blocks : index
}
