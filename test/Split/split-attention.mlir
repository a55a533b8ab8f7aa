// RUN: ingot-opt %s --ingot-fuse --ingot-split-attention | FileCheck %s

// CHECK-LABEL: @one_query(
// CHECK: %[[SCORES:.*]] = ingot.fused {
// CHECK: arith.mulf
// CHECK: math.tanh
// CHECK: } : tensor<4x9xf32>
// CHECK: %[[WEIGHTS:.*]] = ingot.fused {
// CHECK-NEXT: ingot.softmax %[[SCORES]] axis 1
// CHECK: ins(%[[WEIGHTS]], %{{.*}} : tensor<4x9xf32>, tensor<4x5x9xf16>)
// CHECK: arith.truncf
// CHECK-NOT: ingot.attention
func.func @one_query(%q: tensor<4x1x8xf16>, %k: tensor<4x9x8xf16>, %v: tensor<4x9x5xf16>) -> tensor<4x1x5xf16> {
  %o = ingot.attention %q, %k, %v {
  ^bb0(%product: f32):
    %capped = math.tanh %product : f32
    ingot.yield %capped : f32
  } : tensor<4x1x8xf16>, tensor<4x9x8xf16>, tensor<4x9x5xf16> -> tensor<4x1x5xf16>
  return %o : tensor<4x1x5xf16>
}

// CHECK-LABEL: @perhaps_one(
// CHECK: arith.cmpi eq
// CHECK: scf.if
// CHECK: ingot.softmax
// CHECK: } else {
// CHECK: ingot.attention
func.func @perhaps_one(%q: tensor<?x8xf32>, %k: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %o = ingot.attention %q, %k, %k {
  ^bb0(%product: f32):
    ingot.yield %product : f32
  } : tensor<?x8xf32>, tensor<?x8xf32>, tensor<?x8xf32> -> tensor<?x8xf32>
  return %o : tensor<?x8xf32>
}

// CHECK-LABEL: @as_many_as_keys(
// CHECK-NOT: ingot.softmax
func.func @as_many_as_keys(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %o = ingot.attention %x, %x, %x {
  ^bb0(%product: f32):
    ingot.yield %product : f32
  } : tensor<?x8xf32>, tensor<?x8xf32>, tensor<?x8xf32> -> tensor<?x8xf32>
  return %o : tensor<?x8xf32>
}
