// RUN: ingot-opt %s --ingot-share-arena | FileCheck %s

// CHECK-COUNT-2: func.func @main.arena_bytes(%arg0: index {ingot.role = "dimension"}, %arg1: index {ingot.role = "workers"})
// CHECK:        cf.assert
// CHECK:        %[[V4:.*]] = arith.maxsi %arg0, 
// CHECK:        %[[V3:.*]] = arith.muli %arg0, %arg1
// CHECK:        %[[BYTES:.*]] = arith.maxsi %[[V4]], %[[V3]]
// CHECK:        return %{{.*}}, %[[BYTES]]
module attributes {ingot.target = "x86-64"} {
  module attributes {ingot.target = "x86-64-v4"} {
    func.func @main.arena_bytes(%rows: index {ingot.role = "dimension"}) -> (i32, index) {
      %c9 = arith.constant 9 : index
      %fits = arith.cmpi slt, %rows, %c9 : index
      cf.assert %fits, "a size is too large"
      %ok = arith.constant 0 : i32
      return %ok, %rows : i32, index
    }
  }
  module attributes {ingot.target = "x86-64-v3"} {
    func.func @main.arena_bytes(%rows: index {ingot.role = "dimension"},
                                %workers: index {ingot.role = "workers"}) -> (i32, index) {
      %ok = arith.constant 0 : i32
      %bytes = arith.muli %rows, %workers : index
      return %ok, %bytes : i32, index
    }
  }
}
