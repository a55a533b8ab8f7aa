// RUN: ingot-opt %s --ingot-stage-schedule=target=x86-64 | FileCheck %s

// The AVX-512 tile spans the panels of AVX2, except where that has a clearly
// faster tile whose width is no multiple of 16.
// CHECK:     "x86-64-v4"
// CHECK:     tensor<16x256xf32, #ingot.panels<width = 16>>
// CHECK:     schedule <kind = contraction, {{.*}} lanes = 16, vectors = {{.*}} panel_width = 16>
// CHECK:     tensor<16x24xf32, #ingot.panels<width = 32>>
// CHECK-NOT: panel_width
// CHECK:     "x86-64-v3"
// CHECK:     tensor<16x256xf32, #ingot.panels<width = 16>>
// CHECK:     tensor<16x24xf32, #ingot.panels<width = 24>>

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

module attributes {ingot.target = "x86-64"} {
  func.func @wide(%x: tensor<96x16xf32>) -> tensor<96x256xf32> {
    %zero = arith.constant 0.0 : f32
    %w = ingot.weight <type = tensor<16x256xf32>, data = dense<0.5> : tensor<1xf32>, strides = [0, 0]>
    %y = ingot.fused {
      %empty = tensor.empty() : tensor<96x256xf32>
      %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<96x256xf32>) -> tensor<96x256xf32>
      %0 = linalg.generic #matmul ins(%x, %w : tensor<96x16xf32>, tensor<16x256xf32>) outs(%start : tensor<96x256xf32>) {
      ^bb0(%a: f32, %b: f32, %sum: f32):
        %product = arith.mulf %a, %b : f32
        %updated = arith.addf %sum, %product : f32
        linalg.yield %updated : f32
      } -> tensor<96x256xf32>
      ingot.yield %0 : tensor<96x256xf32>
    } : tensor<96x256xf32>
    return %y : tensor<96x256xf32>
  }

  func.func @narrow(%x: tensor<96x16xf32>) -> tensor<96x24xf32> {
    %zero = arith.constant 0.0 : f32
    %w = ingot.weight <type = tensor<16x24xf32>, data = dense<0.5> : tensor<1xf32>, strides = [0, 0]>
    %y = ingot.fused {
      %empty = tensor.empty() : tensor<96x24xf32>
      %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<96x24xf32>) -> tensor<96x24xf32>
      %0 = linalg.generic #matmul ins(%x, %w : tensor<96x16xf32>, tensor<16x24xf32>) outs(%start : tensor<96x24xf32>) {
      ^bb0(%a: f32, %b: f32, %sum: f32):
        %product = arith.mulf %a, %b : f32
        %updated = arith.addf %sum, %product : f32
        linalg.yield %updated : f32
      } -> tensor<96x24xf32>
      ingot.yield %0 : tensor<96x24xf32>
    } : tensor<96x24xf32>
    return %y : tensor<96x24xf32>
  }
}
