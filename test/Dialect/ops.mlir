// RUN: ingot-opt %s | ingot-opt | FileCheck %s

// CHECK-LABEL: @data
func.func @data(%x: tensor<?x128xf32>, %n: index, %i: index) {
  // CHECK: ingot.weight <type = tensor<2x3xf32, #ingot.panels<width = 8>>, data = dense<{{.*}}> : tensor<3x2xf32>, strides = [1, 2]>
  %w = ingot.weight <type = tensor<2x3xf32, #ingot.panels<width = 8>>,
                     data = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>,
                     strides = [1, 2]>
  // CHECK: data = #ingot.file_bytes<file = "model.weights", offset = 64, size = 4096>
  %stored = ingot.weight <type = tensor<1024xf32>,
                          data = #ingot.file_bytes<file = "model.weights", offset = 64, size = 4096>>
  // CHECK: ingot.view %{{.*}} offset [0] sizes [4, %{{.*}}, 32] strides [32, 128, 1] : tensor<?x128xf32> to tensor<4x?x32xf32>
  %heads = ingot.view %x offset [0] sizes [4, %n, 32] strides [32, 128, 1]
      : tensor<?x128xf32> to tensor<4x?x32xf32>
  // CHECK: ingot.checked_index %{{.*}}, %{{.*}} : index
  %row = ingot.checked_index %i, %n : index
  return
}

// CHECK-LABEL: @rows
func.func @rows(%x: tensor<4x8x32xf32>, %mask: tensor<4x8x8xf32>) {
  // CHECK: ingot.softmax log %{{.*}} axis 2
  %p = ingot.softmax log %x axis 2 : tensor<4x8x32xf32>
  // CHECK: ingot.norm centered %{{.*}} axis 1 epsilon 1.000000e-05
  %y = ingot.norm centered %x axis 1 epsilon 1.0e-5 : tensor<4x8x32xf32>
  // CHECK: ingot.summarize exponentials %{{.*}} axis 2 : tensor<4x8x32xf32> -> tensor<4x8x2xf32>, tensor<4x8x2xf32>
  %max, %sum = ingot.summarize exponentials %x axis 2 : tensor<4x8x32xf32> -> tensor<4x8x2xf32>, tensor<4x8x2xf32>
  // CHECK: ingot.softmax %{{.*}} axis 2 given(%{{.*}}, %{{.*}} : tensor<4x8x2xf32>, tensor<4x8x2xf32>)
  %q = ingot.softmax %x axis 2 given(%max, %sum : tensor<4x8x2xf32>, tensor<4x8x2xf32>) : tensor<4x8x32xf32>
  // CHECK: ingot.attention %{{.*}} extras(%{{.*}} : tensor<4x8x8xf32>) {
  %o = ingot.attention %x, %x, %x extras(%mask : tensor<4x8x8xf32>) {
  ^bb0(%product: f32, %bias: f32):
    %score = arith.addf %product, %bias : f32
    ingot.yield %score : f32
  } : tensor<4x8x32xf32>, tensor<4x8x32xf32>, tensor<4x8x32xf32> -> tensor<4x8x32xf32>
  return
}

func.func private @kernel(tensor<?xf32>) -> tensor<4x10xf32>

// CHECK-LABEL: @kernels
func.func @kernels(%x: tensor<4x10xf32>) {
  // CHECK: ingot.fused schedule <kind = row, vector_loop = 1, lanes = 8> {
  %p = ingot.fused schedule <kind = row, vector_loop = 1, lanes = 8> {
    %0 = ingot.softmax %x axis 1 : tensor<4x10xf32>
    ingot.yield %0 : tensor<4x10xf32>
  } : tensor<4x10xf32>
  %empty = tensor.empty() : tensor<4x10xf32>
  // CHECK: ingot.dispatch @kernel ins(%{{.*}} : tensor<4x10xf32>) outs(%{{.*}} : tensor<4x10xf32>) -> tensor<4x10xf32>
  %y = ingot.dispatch @kernel ins(%p : tensor<4x10xf32>) outs(%empty : tensor<4x10xf32>) -> tensor<4x10xf32>
  return
}
