// RUN: ingot-opt %s --ingot-pack-weights --verify-diagnostics

func.func @missing_data(%x: tensor<5x4xf32>) -> tensor<5x2xf32> {
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{does not hold the data of dense_resource<gone>}}
  %w = ingot.weight <type = tensor<2x2x2xf32>, data = dense_resource<gone> : tensor<8xf32>, strides = [4, 1, 2]>
  %y = ingot.fused schedule <kind = contraction, vector_loop = 1, lanes = 4, row_loop = 0, rows = 5, task_rows = 5, task_columns = 4> {
    %empty = tensor.empty() : tensor<5x2xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x2xf32>) -> tensor<5x2xf32>
    %rows = ingot.view %w offset [0] sizes [2, 4] strides [4, 1] : tensor<2x2x2xf32> to tensor<2x4xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %rows : tensor<5x4xf32>, tensor<2x4xf32>) outs(%start : tensor<5x2xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<5x2xf32>
    ingot.yield %0 : tensor<5x2xf32>
  } : tensor<5x2xf32>
  return %y : tensor<5x2xf32>
}
