// RUN: sed 's/HEIGHT/512/g; s/FEWER/510/g' %s | ingot-opt --ingot-fuse --ingot-schedule --ingot-form-chains | FileCheck %s
// RUN: sed 's/HEIGHT/64/g; s/FEWER/62/g' %s | ingot-opt --ingot-fuse --ingot-schedule --ingot-form-chains | FileCheck %s --check-prefix=SMALL

// A product, and a depthwise convolution of it. At 512 rows the product has 4 MiB.
// CHECK:      %[[Y:.*]] = ingot.fused schedule <kind = chain, task_rows = 4> {
// CHECK:        %[[WIDE:.*]] = ingot.fused schedule <kind = contraction
// CHECK:        %[[SUMS:.*]] = ingot.fused schedule <kind = window
// CHECK:          ingot.view %[[WIDE]]
// CHECK:        ingot.yield %[[SUMS]]
// CHECK:      return %[[Y]]

// At 64 it stays in L2 as it is.
// SMALL-COUNT-2: ingot.fused
// SMALL-NOT:     ingot.fused
func.func @main(%x: tensor<HEIGHTx64x4xf32>) -> tensor<FEWERx62x32xf32> {
  %zero = arith.constant 0.0 : f32
  %weight = ingot.weight <type = tensor<4x32xf32>, data = dense<1.0> : tensor<1xf32>, strides = [0, 0]>
  %0 = tensor.empty() : tensor<HEIGHTx64x32xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<HEIGHTx64x32xf32>) -> tensor<HEIGHTx64x32xf32>
  %wide = linalg.generic {indexing_maps = [affine_map<(h, w, c, k) -> (h, w, k)>, affine_map<(h, w, c, k) -> (k, c)>, affine_map<(h, w, c, k) -> (h, w, c)>],
                          iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x, %weight : tensor<HEIGHTx64x4xf32>, tensor<4x32xf32>) outs(%1 : tensor<HEIGHTx64x32xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  } -> tensor<HEIGHTx64x32xf32>
  %window = ingot.weight <type = tensor<3x3x32xf32>, data = dense<1.0> : tensor<1xf32>, strides = [0, 0, 0]>
  %2 = tensor.empty() : tensor<FEWERx62x32xf32>
  %3 = linalg.fill ins(%zero : f32) outs(%2 : tensor<FEWERx62x32xf32>) -> tensor<FEWERx62x32xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(h, w, c, i, j) -> (h + i, w + j, c)>, affine_map<(h, w, c, i, j) -> (i, j, c)>, affine_map<(h, w, c, i, j) -> (h, w, c)>],
                       iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%wide, %window : tensor<HEIGHTx64x32xf32>, tensor<3x3x32xf32>) outs(%3 : tensor<FEWERx62x32xf32>) {
  ^bb0(%element: f32, %tap: f32, %sum: f32):
    %product = arith.mulf %element, %tap : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  } -> tensor<FEWERx62x32xf32>
  return %y : tensor<FEWERx62x32xf32>
}
