// RUN: ingot-opt %s --ingot-verify-arithmetic | FileCheck %s

// CHECK-LABEL: @instructions
func.func @instructions(%x: vector<8xf32>, %wide: i128, %c: i1, %tiny: f8E5M2)
    -> (vector<8xf32>, i128, f8E5M2) {
  %0 = math.sqrt %x : vector<8xf32>
  %1 = arith.muli %wide, %wide : i128
  %2 = arith.select %c, %tiny, %tiny : f8E5M2
  return %0, %1, %2 : vector<8xf32>, i128, f8E5M2
}
