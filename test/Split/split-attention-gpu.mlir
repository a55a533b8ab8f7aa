// RUN: ingot-opt %s --ingot-fuse --ingot-split-attention | FileCheck %s

module attributes {ingot.target = "cuda"} {
  // CHECK-LABEL: @few_queries(
  // CHECK: ingot.softmax {{.*}} : tensor<32x4096xf32>
  // CHECK-NOT: ingot.attention
  func.func @few_queries(%q: tensor<8x4x64xf32>, %k: tensor<8x4096x64xf32>) -> tensor<8x4x64xf32> {
    %o = ingot.attention %q, %k, %k {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<8x4x64xf32>, tensor<8x4096x64xf32>, tensor<8x4096x64xf32> -> tensor<8x4x64xf32>
    return %o : tensor<8x4x64xf32>
  }

  // CHECK-LABEL: @many_heads(
  // CHECK: ingot.attention
  func.func @many_heads(%q: tensor<128x4x64xf32>, %k: tensor<128x4096x64xf32>) -> tensor<128x4x64xf32> {
    %o = ingot.attention %q, %k, %k {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<128x4x64xf32>, tensor<128x4096x64xf32>, tensor<128x4096x64xf32> -> tensor<128x4x64xf32>
    return %o : tensor<128x4x64xf32>
  }
}
