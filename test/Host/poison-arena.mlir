// RUN: ingot-opt %s --ingot-poison-arena | FileCheck %s

// CHECK-LABEL: func.func @main(
// CHECK: llvm.call @__asan_poison_memory_region([[ARENA:.*]])
// CHECK: %[[ADDRESS:.*]] = llvm.inttoptr
// CHECK: %[[BYTES:.*]] = arith.constant 20 : i64
// CHECK: llvm.call @__asan_unpoison_memory_region(%[[ADDRESS]], %[[BYTES]])
// CHECK-NEXT: ingot.dispatch
// CHECK-NEXT: llvm.call @__asan_poison_memory_region(%[[ADDRESS]], %[[BYTES]])
// CHECK-NEXT: memref.cast
// CHECK-NEXT: llvm.call @__asan_unpoison_memory_region(%[[ADDRESS]], %[[BYTES]])
// CHECK-NEXT: memref.load
// CHECK-NEXT: llvm.call @__asan_poison_memory_region(%[[ADDRESS]], %[[BYTES]])
// CHECK: llvm.call @__asan_unpoison_memory_region([[ARENA]])
// CHECK-NEXT: return
// CHECK: llvm.call @__asan_unpoison_memory_region([[ARENA]])
// CHECK-NEXT: return
func.func private @k(memref<?xi32>)
func.func @main(%at: index, %fails: i1, %code: i32,
                %arena: memref<?xi8> {ingot.role = "arena"}) -> i32 {
  %buffer = memref.view %arena[%at][] : memref<?xi8> to memref<5xi32>
  ingot.dispatch @k outs(%buffer : memref<5xi32>)
  %alias = memref.cast %buffer : memref<5xi32> to memref<?xi32>
  %status = memref.load %alias[%at] : memref<?xi32>
  cf.cond_br %fails, ^failed, ^done
^failed:
  return %code : i32
^done:
  return %status : i32
}
