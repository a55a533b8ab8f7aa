// RUN: sed 's/TARGET/x86-64-v3/' %s | ingot-opt --ingot-interleave-products | FileCheck %s
// RUN: sed 's/TARGET/riscv64/' %s | ingot-opt --ingot-interleave-products | FileCheck %s --check-prefix=RISCV

// RISCV-NOT: vector.shuffle
module attributes {ingot.target = "TARGET"} {
  // CHECK-LABEL: @fraction
  // CHECK: %[[EVEN:.*]] = arith.shrui {{.*}} : vector<4xi64>
  // CHECK: vector.shuffle %arg0, %arg0 [1, 1, 3, 3, 5, 5, 7, 7]
  // CHECK: arith.muli {{.*}} : vector<4xi64>
  // CHECK: %[[LOW:.*]] = vector.bitcast %[[EVEN]]
  // CHECK: %[[Y:.*]] = vector.shuffle %[[LOW]], %{{.*}} [0, 8, 2, 10, 4, 12, 6, 14]
  // CHECK: return %[[Y]]
  func.func @fraction(%x: vector<8xi32>, %factor: i64) -> vector<8xi32> {
    %c31 = arith.constant dense<31> : vector<8xi64>
    %0 = arith.extsi %x : vector<8xi32> to vector<8xi64>
    %1 = vector.broadcast %factor : i64 to vector<8xi64>
    %2 = arith.muli %0, %1 : vector<8xi64>
    %3 = arith.shrsi %2, %c31 : vector<8xi64>
    %y = arith.trunci %3 : vector<8xi64> to vector<8xi32>
    return %y : vector<8xi32>
  }

  // The result would need the sign of the product.
  // CHECK-LABEL: @long_shift
  // CHECK-NOT: vector.shuffle
  func.func @long_shift(%x: vector<8xi32>) -> vector<8xi32> {
    %c33 = arith.constant dense<33> : vector<8xi64>
    %0 = arith.extsi %x : vector<8xi32> to vector<8xi64>
    %1 = arith.muli %0, %0 : vector<8xi64>
    %2 = arith.shrsi %1, %c33 : vector<8xi64>
    %y = arith.trunci %2 : vector<8xi64> to vector<8xi32>
    return %y : vector<8xi32>
  }
}
