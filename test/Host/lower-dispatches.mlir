// RUN: ingot-opt %s --ingot-lower-dispatches | FileCheck %s

// CHECK: ingot.statistics = {dispatches = 3 : i64, fallback_kernels = 1 : i64, kernels = 1 : i64, table_bytes = 72 : i64}

// CHECK: llvm.func internal @fill.body(%{{[a-z0-9_]+}}: i64, %{{[a-z0-9_]+}}: !llvm.ptr {llvm.noalias}, {{.*}} attributes {always_inline}
// CHECK: llvm.func internal @fill(%{{[a-z0-9_]+}}: !llvm.ptr, %{{[a-z0-9_]+}}: i64, %{{[a-z0-9_]+}}: i64, %{{[a-z0-9_]+}}: i32)
// CHECK: llvm.call @fill.body
func.func private @fill(%n: index, %out: memref<?xf32>, %begin: index, %end: index, %worker: index)
    attributes {ingot.kernel = #ingot.schedule<kind = generic>} {
  return
}

// Arithmetic does not end a table; a copy does.
// CHECK-LABEL: func.func @main(
// CHECK-SAME: !llvm.ptr {ingot.role = "executor"}
// CHECK: arith.addi
// CHECK: llvm.mlir.addressof @main.table0
// CHECK: llvm.call @main.walk
// CHECK-NEXT: memref.copy
// CHECK: llvm.mlir.addressof @main.table1
// CHECK: llvm.call @main.walk
// CHECK-NEXT: return
func.func @main(%n: index, %arena: memref<?xi8>, %out: memref<4xf32>) -> i32 {
  %ok = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %buffer = memref.view %arena[%c64][] : memref<?xi8> to memref<4xf32>
  ingot.dispatch @fill tasks(%c1) ins(%c1 : index) outs(%buffer : memref<4xf32>)
  %twice = arith.addi %n, %n : index
  ingot.dispatch @fill tasks(%c1) ins(%twice : index) outs(%out : memref<4xf32>)
  memref.copy %buffer, %out : memref<4xf32> to memref<4xf32>
  ingot.dispatch @fill tasks(%n) ins(%n : index) outs(%out : memref<4xf32>)
  return %ok : i32
}

// The bases are the kernel, one task, zero, the arena, %twice and %out. So the
// header is 0x0002'0002'0001'0000, the constant 0x1'0002 and the view 0x40'0003.
// CHECK: @main.table0(dense<[562958543421440, 65538, 4194307, 562958543421440, 4, 5]>
// CHECK: @main.table1(dense<[562958543421440, 1, 2]>
