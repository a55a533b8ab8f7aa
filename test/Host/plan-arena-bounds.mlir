// RUN: ingot-opt %s --split-input-file --ingot-plan-arena | FileCheck %s

// The buffer is largest, 99 rows of 256 bytes, where the dimension is least.
// CHECK-LABEL: arena_fixed_bytes = 25344
#n = #ingot.dimension<name = "n", low = 1, high = 90>
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [], dimensions = [#n]>} {
  func.func private @k(memref<?x64xf32>)
  func.func @main(%n: index {ingot.role = "dimension"}) {
    %c100 = arith.constant 100 : index
    %rest = arith.subi %c100, %n : index
    %a = memref.alloc(%rest) : memref<?x64xf32>
    ingot.dispatch @k outs(%a : memref<?x64xf32>)
    return
  }
}

// -----

// A call that would divide by zero does not count: 4000 bytes, rounded up.
// CHECK-LABEL: arena_fixed_bytes = 4096
#n = #ingot.dimension<name = "n", high = 90>
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [], dimensions = [#n]>} {
  func.func private @k(memref<?xf32>)
  func.func @main(%n: index {ingot.role = "dimension"}) {
    %c1000 = arith.constant 1000 : index
    %share = arith.divsi %c1000, %n : index
    %a = memref.alloc(%share) : memref<?xf32>
    ingot.dispatch @k outs(%a : memref<?xf32>)
    return
  }
}

// -----

// CHECK-LABEL: arena_overflows
#n = #ingot.dimension<name = "n", high = 4294967296>
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [], dimensions = [#n]>} {
  func.func private @k(memref<?x?xf32>)
  func.func @main(%n: index {ingot.role = "dimension"}) {
    %a = memref.alloc(%n, %n) : memref<?x?xf32>
    ingot.dispatch @k outs(%a : memref<?x?xf32>)
    return
  }
}

// -----

// A size from data, and a buffer that leaves its block, are left to the heap.
// CHECK-LABEL: arena_fixed_bytes = 0
// CHECK-COUNT-2: memref.alloc
func.func private @k(memref<?xf32>)
func.func @main(%n: index) -> memref<2xf32> {
  %a = memref.alloc(%n) : memref<?xf32>
  ingot.dispatch @k outs(%a : memref<?xf32>)
  %b = memref.alloc() : memref<2xf32>
  return %b : memref<2xf32>
}
