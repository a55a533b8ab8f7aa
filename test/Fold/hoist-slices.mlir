// RUN: ingot-opt %s --split-input-file --ingot-hoist-slices | FileCheck %s

// The slice passes the norm and the queries, but not the keys or the values.
// CHECK-LABEL: @one_token(
// CHECK: %[[Q:.*]] = ingot.view %arg0 offset [48] sizes [2, 1, 8] strides [56, 8, 1]
// CHECK: %[[A:.*]] = ingot.attention %[[Q]], %arg0, %arg0
// CHECK: ingot.norm %[[A]] axis 2 {{.*}} : tensor<2x1x8xf32>
func.func @one_token(%x: tensor<2x7x8xf32>) -> tensor<2x8xf32> {
  %a = ingot.attention %x, %x, %x {
  ^bb0(%product: f32):
    ingot.yield %product : f32
  } : tensor<2x7x8xf32>, tensor<2x7x8xf32>, tensor<2x7x8xf32> -> tensor<2x7x8xf32>
  %n = ingot.norm %a axis 2 epsilon 1.0e-5 : tensor<2x7x8xf32>
  %last = ingot.view %n offset [48] sizes [2, 8] strides [56, 1] : tensor<2x7x8xf32> to tensor<2x8xf32>
  return %last : tensor<2x8xf32>
}

// -----

// The batch and the tokens are one axis, so the slice has a step.
// CHECK-LABEL: @merged_rows(
// CHECK: ingot.view %arg0 offset [8] sizes [2, 8] strides [56, 1]
// CHECK: ingot.softmax {{.*}} : tensor<2x8xf32>
func.func @merged_rows(%x: tensor<14x8xf32>) -> tensor<2x8xf32> {
  %p = ingot.softmax %x axis 1 : tensor<14x8xf32>
  %second = ingot.view %p offset [8] sizes [2, 8] strides [56, 1] : tensor<14x8xf32> to tensor<2x8xf32>
  return %second : tensor<2x8xf32>
}

// -----

// CHECK-LABEL: @along_the_row(
// CHECK: ingot.softmax %arg0 axis 0 : tensor<14x8xf32>
func.func @along_the_row(%x: tensor<14x8xf32>) -> tensor<8xf32> {
  %p = ingot.softmax %x axis 0 : tensor<14x8xf32>
  %first = ingot.view %p offset [0] sizes [8] strides [1] : tensor<14x8xf32> to tensor<8xf32>
  return %first : tensor<8xf32>
}
