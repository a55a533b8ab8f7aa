// RUN: ingot-opt %s --split-input-file --ingot-fuse \
// RUN:   --ingot-split-reductions="chunk=16 max-chunks=8 cache-bytes=4096" \
// RUN:   | FileCheck %s

// The producer runs in both phases, with its product rounded, and the consumer
// only in the second.
// CHECK-LABEL: @softmax(
// CHECK: %[[SUMMARY:.*]]:2 = ingot.fused {
// CHECK: math.fma
// CHECK: ingot.summarize exponentials %{{.*}} axis 1 : tensor<2x101xf16> -> tensor<2x6xf32>, tensor<2x6xf32>
// CHECK-NEXT: ingot.yield
// CHECK: %[[Y:.*]] = ingot.fused {
// CHECK: math.fma
// CHECK: ingot.softmax %{{.*}} axis 1 given(%[[SUMMARY]]#0, %[[SUMMARY]]#1 :
// CHECK: arith.mulf
// CHECK-NOT: ingot.fused
// CHECK: return %[[Y]]
#each = affine_map<(i, j) -> (i, j)>
#map = {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
func.func @softmax(%x: tensor<2x101xf16>) -> tensor<2x101xf16> {
  %empty = tensor.empty() : tensor<2x101xf16>
  %logits = linalg.generic #map ins(%x : tensor<2x101xf16>) outs(%empty : tensor<2x101xf16>) {
  ^bb0(%a: f16, %out: f16):
    %square = arith.mulf %a, %a : f16
    linalg.yield %square : f16
  } -> tensor<2x101xf16>
  %p = ingot.softmax %logits axis 1 : tensor<2x101xf16>
  %y = linalg.generic #map ins(%p : tensor<2x101xf16>) outs(%empty : tensor<2x101xf16>) {
  ^bb0(%a: f16, %out: f16):
    %square = arith.mulf %a, %a : f16
    linalg.yield %square : f16
  } -> tensor<2x101xf16>
  return %y : tensor<2x101xf16>
}

// -----

// CHECK-LABEL: @norms(
// CHECK: ingot.summarize moments %arg0 axis 0 : tensor<1000x3xf32> -> tensor<8x3xf32>,
// CHECK: ingot.norm centered %arg0 {{.*}} given(
// CHECK: ingot.summarize squares %arg1 axis 1 : tensor<99x1025xf32> -> tensor<99x8xf32>
// CHECK: ingot.norm %arg1 {{.*}} given(
func.func @norms(%columns: tensor<1000x3xf32>, %beyond_cache: tensor<99x1025xf32>) -> (tensor<1000x3xf32>, tensor<99x1025xf32>) {
  %0 = ingot.norm centered %columns axis 0 epsilon 1.0e-5 : tensor<1000x3xf32>
  %1 = ingot.norm %beyond_cache axis 1 epsilon 1.0e-5 : tensor<99x1025xf32>
  return %0, %1 : tensor<1000x3xf32>, tensor<99x1025xf32>
}

// -----

// CHECK-LABEL: @not_worth_it(
// CHECK-NOT: ingot.summarize
// CHECK-NOT: scf.if
func.func @not_worth_it(%short: tensor<?x63xf32>, %many: tensor<4x1024xf32>, %n: index) -> (tensor<?x63xf32>, tensor<4x1024xf32>, tensor<?x?xf32>) {
  %0 = ingot.softmax %short axis 1 : tensor<?x63xf32>
  %1 = ingot.softmax %many axis 1 : tensor<4x1024xf32>
  %square = ingot.view %short offset [0] sizes [%n, %n] strides [%n, 1] : tensor<?x63xf32> to tensor<?x?xf32>
  %2 = ingot.softmax %square axis 1 : tensor<?x?xf32>
  return %0, %1, %2 : tensor<?x63xf32>, tensor<4x1024xf32>, tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK: arith.cmpi sge, %{{.*}}, %c64
// CHECK: scf.if
// CHECK: %[[CHUNKS:.*]] = arith.minui
// CHECK: ingot.summarize exponentials %arg0 axis 0 chunks %[[CHUNKS]]
// CHECK: ingot.softmax log %arg0 axis 0 given(
// CHECK: } else {
// CHECK-NEXT: ingot.fused {
// CHECK-NEXT: ingot.softmax log %arg0 axis 0 : tensor<?xf32>
func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = ingot.softmax log %x axis 0 : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// Only the last reduction starts from 7. No sensible chunk divides 101.
// CHECK-LABEL: @sum(
// CHECK-DAG: %[[SEVEN:.*]] = arith.constant 7.0
// CHECK-DAG: %[[ZERO:.*]] = arith.constant {{-?}}0.0
// CHECK: %[[PARTIALS:.*]] = ingot.fused {
// CHECK: linalg.fill ins(%[[ZERO]] : f32) outs(%{{.*}} : tensor<2x6xf32>)
// CHECK: ingot.view %arg0 offset [0] sizes [2, 6, 16] strides [101, 16, 1]
// CHECK: %[[REST:.*]] = ingot.fused {
// CHECK: linalg.fill ins(%[[ZERO]] : f32)
// CHECK: ingot.view %arg0 offset [96] sizes [2, 5] strides [101, 1]
// CHECK: ingot.fused {
// CHECK: linalg.fill ins(%[[SEVEN]] : f32)
// CHECK: ins(%[[PARTIALS]] :
// CHECK: ins(%{{.*}}, %[[REST]] :
#rows = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
func.func @sum(%x: tensor<2x101xf32>) -> tensor<2xf32> {
  %seven = arith.constant 7.0 : f32
  %empty = tensor.empty() : tensor<2xf32>
  %first = linalg.fill ins(%seven : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %y = linalg.generic #rows ins(%x : tensor<2x101xf32>) outs(%first : tensor<2xf32>) {
  ^bb0(%a: f32, %sum: f32):
    %next = arith.addf %sum, %a : f32
    linalg.yield %next : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// Five chunks divide 115, so nothing is left.
// CHECK-LABEL: @divisible(
// CHECK: ingot.view %arg0 offset [0] sizes [10, 23]
// CHECK: ingot.fused
// CHECK-NOT: ingot.fused
func.func @divisible(%x: tensor<2x115xi32>) -> tensor<2xi32> {
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<2xi32>
  %first = linalg.fill ins(%zero : i32) outs(%empty : tensor<2xi32>) -> tensor<2xi32>
  %y = linalg.generic #rows ins(%x : tensor<2x115xi32>) outs(%first : tensor<2xi32>) {
  ^bb0(%a: i32, %most: i32):
    %next = arith.maxsi %most, %a : i32
    linalg.yield %next : i32
  } -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CHECK-LABEL: @not_associative(
// CHECK: ingot.fused
// CHECK-NOT: ingot.fused
func.func @not_associative(%x: tensor<2x115xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2xf32>
  %first = linalg.fill ins(%zero : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %y = linalg.generic #rows ins(%x : tensor<2x115xf32>) outs(%first : tensor<2xf32>) {
  ^bb0(%a: f32, %last: f32):
    %next = arith.subf %a, %last : f32
    linalg.yield %next : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}
