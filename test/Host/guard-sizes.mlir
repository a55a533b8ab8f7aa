// RUN: ingot-opt %s --ingot-guard-sizes | FileCheck %s

// CHECK: cf.assert %{{.*}}, "a size divides by zero"
// CHECK-NEXT: arith.divui
// The sum may wrap, since only what the select gives is a size.
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.select
// CHECK: arith.muli {{.*}} : i128
// CHECK-COUNT-2: cf.assert %{{.*}}, "a size overflows"
// CHECK-NEXT: arith.muli {{.*}} : index
func.func @main(%a: index, %b: index, %c: i1, %ok: i32) -> i32 {
  %share = arith.divui %a, %b : index
  %sum = arith.addi %a, %b : index
  %rows = arith.select %c, %sum, %share : index
  %elements = arith.muli %rows, %b : index
  %buffer = memref.alloc(%elements) : memref<?xf32>
  return %ok : i32
}
