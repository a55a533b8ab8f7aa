// RUN: sed 's/TARGET/x86-64-v3/' %s | ingot-opt --ingot-center-bytes | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: sed 's/TARGET/x86-64-v4-vnni/' %s | ingot-opt --ingot-center-bytes | FileCheck %s --check-prefixes=CHECK,VNNI
// RUN: sed 's/TARGET/riscv64/' %s | ingot-opt --ingot-center-bytes | FileCheck %s --check-prefix=RISCV

#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// RISCV-COUNT-2: linalg.generic {{.*}} ins(%arg0, %0 :
module attributes {ingot.target = "TARGET"} {

// 255 * (64 + 65) is past an i16, so only VNNI can take these by fours.
// CHECK-LABEL: @wide_weights
// AVX2: %[[CENTERED:.*]] = linalg.generic {{.*}} ins(%arg0 :
// AVX2: arith.trunci {{.*}} : i32 to i16
// AVX2: linalg.generic {{.*}} ins(%[[CENTERED]], %0 : tensor<3x4xi16>, tensor<4x2xi8>)
// AVX2-NOT: arith.subi
// VNNI: arith.extui {{.*}} : i8 to i32
func.func @wide_weights(%x: tensor<3x4xi8>) -> tensor<3x2xi32> {
  %zero = arith.constant 0 : i32
  %c7 = arith.constant 7 : i32
  %w = ingot.weight <type = tensor<4x2xi8>, data = dense<[[64, 1], [65, 2], [0, 3], [0, 4]]> : tensor<4x2xi8>>
  %empty = tensor.empty() : tensor<3x2xi32>
  %start = linalg.fill ins(%zero : i32) outs(%empty : tensor<3x2xi32>) -> tensor<3x2xi32>
  %y = linalg.generic #matmul ins(%x, %w : tensor<3x4xi8>, tensor<4x2xi8>) outs(%start : tensor<3x2xi32>) {
  ^bb0(%a: i8, %b: i8, %sum: i32):
    %0 = arith.extsi %a : i8 to i32
    %1 = arith.subi %0, %c7 : i32
    %2 = arith.extsi %b : i8 to i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %sum, %3 : i32
    linalg.yield %4 : i32
  } -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

// The bytes become unsigned, and each sum is then too large by 135 times its column's weights.
// CHECK-LABEL: @narrow_weights
// CHECK: %[[UNSIGNED:.*]] = linalg.generic {{.*}} ins(%arg0 :
// CHECK: arith.subi {{.*}} : i8
// CHECK: %[[EXCESS:.*]] = ingot.weight {{.*}} dense<[17280, 1350]>
// CHECK: %[[SUMS:.*]] = linalg.generic {{.*}} ins(%[[UNSIGNED]], %0 :
// CHECK: arith.extui
// CHECK: %[[Y:.*]] = linalg.generic {{.*}} ins(%[[SUMS]], %[[EXCESS]] :
// CHECK: return %[[Y]]
func.func @narrow_weights(%x: tensor<3x4xi8>) -> tensor<3x2xi32> {
  %zero = arith.constant 0 : i32
  %c7 = arith.constant 7 : i32
  %w = ingot.weight <type = tensor<4x2xi8>, data = dense<[[64, 1], [64, 2], [0, 3], [0, 4]]> : tensor<4x2xi8>>
  %empty = tensor.empty() : tensor<3x2xi32>
  %start = linalg.fill ins(%zero : i32) outs(%empty : tensor<3x2xi32>) -> tensor<3x2xi32>
  %y = linalg.generic #matmul ins(%x, %w : tensor<3x4xi8>, tensor<4x2xi8>) outs(%start : tensor<3x2xi32>) {
  ^bb0(%a: i8, %b: i8, %sum: i32):
    %0 = arith.extsi %a : i8 to i32
    %1 = arith.subi %0, %c7 : i32
    %2 = arith.extsi %b : i8 to i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %sum, %3 : i32
    linalg.yield %4 : i32
  } -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

}
