// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-inline-widening | FileCheck %s --check-prefixes=CHECK,PRODUCTS
// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-inline-widening=everywhere | FileCheck %s --check-prefixes=CHECK,ALL

// CHECK-LABEL: @matrix(
// CHECK: %[[W:.*]] = ingot.weight <type = tensor<2x2xf16>
// CHECK-NOT: arith.extf
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} ins(%{{.*}}, %[[W]] :
// CHECK: arith.extf
// CHECK-NEXT: arith.mulf
func.func @matrix(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %half = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf16>
  %w = arith.extf %half : tensor<2x2xf16> to tensor<2x2xf32>
  %zero = arith.constant dense<0.0> : tensor<3x2xf32>
  %y = linalg.matmul ins(%x, %w : tensor<3x2xf32>, tensor<2x2xf32>) outs(%zero : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

// A bias is left for folding.
// CHECK-LABEL: @bias(
// CHECK: arith.extf
// CHECK-NEXT: linalg.yield
func.func @bias(%x: tensor<2xf32>) -> tensor<2xf32> {
  %half = arith.constant dense<[1.0, 2.0]> : tensor<2xf16>
  %bias = arith.extf %half : tensor<2xf16> to tensor<2xf32>
  %y = arith.addf %x, %bias : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

#map = affine_map<(i) -> (i)>

// Bytes are padded with their zero point. The negation waits for `everywhere`.
// CHECK-LABEL: @bytes(
// CHECK: %[[ZERO:.*]] = arith.constant 3 : i8
// CHECK: %[[PADDED:.*]] = tensor.pad %arg0
// CHECK: tensor.yield %[[ZERO]]
// CHECK: linalg.generic {{.*}}"reduction"{{.*}} ins(%[[PADDED]], %{{.*}} : tensor<10xi8>, tensor<8xi8>)
// PRODUCTS: linalg.generic {{.*}} ins(%{{.*}} : tensor<8xf32>)
// ALL: linalg.generic {{.*}} ins(%arg0 : tensor<8xi8>)
// CHECK: arith.negf
func.func @bytes(%q: tensor<8xi8>) -> (tensor<3xf32>, tensor<8xf32>) {
  %empty = tensor.empty() : tensor<8xf32>
  %x = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
      ins(%q : tensor<8xi8>) outs(%empty : tensor<8xf32>) {
  ^bb0(%byte: i8, %unused: f32):
    %three = arith.constant 3 : i32
    %scale = arith.constant 0.5 : f32
    %wide = arith.extsi %byte : i8 to i32
    %steps = arith.subi %wide, %three : i32
    %real = arith.sitofp %steps : i32 to f32
    %scaled = arith.mulf %real, %scale : f32
    linalg.yield %scaled : f32
  } -> tensor<8xf32>
  %nothing = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %nothing : f32
  } : tensor<8xf32> to tensor<10xf32>
  %zero = arith.constant dense<0.0> : tensor<3xf32>
  %bytes = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : tensor<8xi8>
  %filter = arith.sitofp %bytes : tensor<8xi8> to tensor<8xf32>
  %y = linalg.conv_1d ins(%padded, %filter : tensor<10xf32>, tensor<8xf32>) outs(%zero : tensor<3xf32>) -> tensor<3xf32>
  %negated = arith.negf %x : tensor<8xf32>
  return %y, %negated : tensor<3xf32>, tensor<8xf32>
}
