// RUN: ingot-opt %s --ingot-add-entry-points | FileCheck %s

// CHECK-LABEL: func.func @ingot_arena_bytes(%arg0: !llvm.ptr, %arg1: i32) -> i64
// CHECK: call @main.shapes
// CHECK: call @main.arena_bytes
// CHECK-LABEL: func.func @ingot_output_shapes(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> i32
// CHECK: call @main.shapes
// CHECK: llvm.store
// CHECK-LABEL: func.func @ingot_run(
// CHECK: call @main.shapes
// CHECK: call @main.arena_bytes
// CHECK: llvm.mlir.addressof @ingot_weights
// CHECK: call @main.body
// CHECK: llvm.mlir.global external hidden constant @ingot_weights()
// CHECK: func.func private @main.body(%arg0: memref<4xf32>, %arg1: memref<?xi8>)
module attributes {ingot.interface = #ingot.interface<inputs = [],
    outputs = [#ingot.port<name = "y", type = tensor<4xf32>>], dimensions = []>} {
  func.func @main(%y: memref<4xf32> {ingot.role = "output"},
                  %weights: memref<?xi8> {ingot.role = "weights"}) -> i32 {
    %ok = arith.constant 0 : i32
    return %ok : i32
  }
  func.func @main.shapes() -> (i32, index) {
    %ok = arith.constant 0 : i32
    %c4 = arith.constant 4 : index
    return %ok, %c4 : i32, index
  }
  func.func @main.arena_bytes() -> (i32, index) {
    %ok = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    return %ok, %c0 : i32, index
  }
}
