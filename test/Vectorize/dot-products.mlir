// RUN: sed 's/TARGET/x86-64-v3/' %s | ingot-opt --ingot-vectorize | FileCheck %s
// RUN: sed 's/TARGET/riscv64/' %s | not ingot-opt --ingot-vectorize 2>&1 | FileCheck %s --check-prefix=ERROR

// ERROR: expected a dot product that riscv64 has
module attributes {ingot.target = "TARGET"} {

// One step takes a pair of inputs, and a pair of weights for each lane.
// CHECK-LABEL: @pairs
// CHECK: scf.for
// CHECK: vector.load %arg1{{.*}} vector<16xi8>
// CHECK: vector.load %arg0{{.*}} vector<2xi16>
// CHECK: llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"
// CHECK-NOT: pmadd
func.func @pairs(%x: memref<?xi16>, %w: memref<?xi8>, %y: memref<?xi32>) {
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [2, 5], strides: [1, 2] : memref<?xi16> to memref<2x5xi16, strided<[1, 2]>>
  %1 = memref.reinterpret_cast %w to offset: [0], sizes: [8, 2, 5], strides: [2, 1, 16] : memref<?xi8> to memref<8x2x5xi8, strided<[2, 1, 16]>>
  %2 = memref.reinterpret_cast %y to offset: [0], sizes: [8], strides: [1] : memref<?xi32> to memref<8xi32>
  linalg.generic {indexing_maps = [affine_map<(n, g, k) -> (g, k)>, affine_map<(n, g, k) -> (n, g, k)>, affine_map<(n, g, k) -> (n)>],
                  iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%0, %1 : memref<2x5xi16, strided<[1, 2]>>, memref<8x2x5xi8, strided<[2, 1, 16]>>) outs(%2 : memref<8xi32>)
      attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8, group = 2>} {
  ^bb0(%a: i16, %b: i8, %sum: i32):
    %3 = arith.extsi %a : i16 to i32
    %4 = arith.extsi %b : i8 to i32
    %5 = arith.muli %3, %4 : i32
    %6 = arith.addi %sum, %5 : i32
    linalg.yield %6 : i32
  }
  return
}

}
