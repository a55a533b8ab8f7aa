// RUN: ingot-opt %s --ingot-raise-buffers | FileCheck %s --implicit-check-not=memref

// The loop carries the buffer that it writes through a view.
// CHECK-LABEL: @main
// CHECK: %[[EMPTY:.*]] = tensor.empty(%arg0)
// CHECK: %[[LAST:.*]] = scf.for %[[I:.*]] = {{.*}} iter_args(%[[OLD:.*]] = %[[EMPTY]])
// CHECK: %[[EITHER:.*]] = scf.if
// CHECK: %[[ROW:.*]] = tensor.extract_slice %[[OLD]][%[[I]], 0]
// CHECK: %[[FILLED:.*]] = linalg.fill ins(%arg1 : f32) outs(%[[ROW]] :
// CHECK: %[[NEW:.*]] = tensor.insert_slice %[[FILLED]] into %[[OLD]][%[[I]], 0]
// CHECK: scf.yield %[[NEW]]
// CHECK: } else {
// CHECK: scf.yield %[[OLD]]
// CHECK: scf.yield %[[EITHER]]
// CHECK: return %[[LAST]]
func.func @main(%n: index, %x: f32, %c: i1) -> tensor<?x4xf32> {
  %buffer = memref.alloc(%n) : memref<?x4xf32>
  scf.for %i = %n to %n step %n {
    %row = memref.subview %buffer[%i, 0] [1, 4] [1, 1] : memref<?x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    scf.if %c {
      linalg.fill ins(%x : f32) outs(%row : memref<4xf32, strided<[1], offset: ?>>)
    }
  }
  %y = bufferization.to_tensor %buffer : memref<?x4xf32> to tensor<?x4xf32>
  memref.dealloc %buffer : memref<?x4xf32>
  return %y : tensor<?x4xf32>
}
