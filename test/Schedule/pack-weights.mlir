// RUN: ingot-opt %s --split-input-file --ingot-pack-weights | FileCheck %s

// A weight stored as [N][K] is read as panels of N, and its data stays as it is.
// CHECK-LABEL: @transposed
// CHECK-NOT: tensor<3x2xf32>, data
// CHECK: %[[PACKED:.*]] = ingot.weight <type = tensor<2x3xf32, #ingot.panels<width = 4>>, data = dense<{{.*}}> : tensor<3x2xf32>, strides = [1, 2]>
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[PACKED]] :
func.func @transposed(%x: tensor<5x2xf32>) -> tensor<5x3xf32> {
  %zero = arith.constant 0.0 : f32
  %w = ingot.weight <type = tensor<3x2xf32>, data = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>>
  %y = ingot.fused schedule <kind = contraction, vector_loop = 1, lanes = 4, row_loop = 0, rows = 5, task_rows = 5, task_columns = 4> {
    %empty = tensor.empty() : tensor<5x3xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %w : tensor<5x2xf32>, tensor<3x2xf32>) outs(%start : tensor<5x3xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<5x3xf32>
    ingot.yield %0 : tensor<5x3xf32>
  } : tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

// -----

// So does that of a slice of a transposed weight.
// CHECK-LABEL: @slice
// CHECK: ingot.weight <type = tensor<2x3xf32, #ingot.panels<width = 4>>, data = dense_resource<absent> : tensor<3x4xf32>, offset = 2, strides = [1, 4]>
func.func @slice(%x: tensor<5x2xf32>) -> tensor<5x3xf32> {
  %zero = arith.constant 0.0 : f32
  %whole = ingot.weight <type = tensor<4x3xf32>, data = dense_resource<absent> : tensor<3x4xf32>, strides = [1, 4]>
  %y = ingot.fused schedule <kind = contraction, vector_loop = 1, lanes = 4, row_loop = 0, rows = 5, task_rows = 5, task_columns = 4> {
    %w = ingot.view %whole offset [6] sizes [3, 2] strides [1, 3] : tensor<4x3xf32> to tensor<3x2xf32>
    %empty = tensor.empty() : tensor<5x3xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %w : tensor<5x2xf32>, tensor<3x2xf32>) outs(%start : tensor<5x3xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<5x3xf32>
    ingot.yield %0 : tensor<5x3xf32>
  } : tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

// -----

// Rows of the same table are looked up in its panels, of which there is one.
// CHECK-LABEL: @tied
// CHECK-NOT: tensor<3x2xf32>, data
// CHECK: %[[PACKED:.*]] = ingot.weight <type = tensor<2x3xf32, #ingot.panels<width = 4>>
// CHECK: %[[STORED:.*]] = ingot.view %[[PACKED]] offset [0] sizes [8] strides [1]
// CHECK: arith.divui
// CHECK: tensor.extract %[[STORED]]
// CHECK-NOT: tensor<3x2xf32>, data
func.func @tied(%rows: tensor<5xindex>) -> tensor<5x3xf32> {
  %zero = arith.constant 0.0 : f32
  %c2 = arith.constant 2 : index
  %w = ingot.weight <type = tensor<3x2xf32>, data = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>>
  %x = ingot.fused {
    %empty = tensor.empty() : tensor<5x2xf32>
    %flat = ingot.view %w offset [0] sizes [6] strides [1] : tensor<3x2xf32> to tensor<6xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, k) -> (m)>, affine_map<(m, k) -> (m, k)>],
                         iterator_types = ["parallel", "parallel"]}
        ins(%rows : tensor<5xindex>) outs(%empty : tensor<5x2xf32>) {
    ^bb0(%row: index, %out: f32):
      %column = linalg.index 1 : index
      %start = arith.muli %row, %c2 : index
      %position = arith.addi %start, %column : index
      %element = tensor.extract %flat[%position] : tensor<6xf32>
      linalg.yield %element : f32
    } -> tensor<5x2xf32>
    ingot.yield %0 : tensor<5x2xf32>
  } : tensor<5x2xf32>
  %y = ingot.fused schedule <kind = contraction, vector_loop = 1, lanes = 4, row_loop = 0, rows = 5, task_rows = 5, task_columns = 4> {
    %empty = tensor.empty() : tensor<5x3xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %w : tensor<5x2xf32>, tensor<3x2xf32>) outs(%start : tensor<5x3xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<5x3xf32>
    ingot.yield %0 : tensor<5x3xf32>
  } : tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

// -----

// The depth spans two axes that are swapped in the data, so the bytes are reordered.
// CHECK-LABEL: @merged_axes
// CHECK: ingot.weight <type = tensor<4x2xf32, #ingot.panels<width = 4>>, data = dense<{{\[\[\[}}1.000000e+00, 3.000000e+00], [2.0{{.*}}, strides = [1, 4]>
func.func @merged_axes(%x: tensor<5x4xf32>) -> tensor<5x2xf32> {
  %zero = arith.constant 0.0 : f32
  %w = ingot.weight <type = tensor<2x2x2xf32>, data = dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : tensor<8xf32>, strides = [4, 1, 2]>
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

// -----

// A window's filter gets its channels last, and no panels.
// CHECK-LABEL: @window
// CHECK: %[[FILTER:.*]] = ingot.weight <type = tensor<2x3xf32>, data = dense<{{.*}}> : tensor<3x2xf32>, strides = [1, 2]>
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[FILTER]] :
func.func @window(%x: tensor<6x3xf32>) -> tensor<5x3xf32> {
  %zero = arith.constant 0.0 : f32
  %w = ingot.weight <type = tensor<3x2xf32>, data = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>>
  %y = ingot.fused schedule <kind = window, vector_loop = 1, lanes = 4, row_loop = 0, rows = 5, task_rows = 5, task_columns = 4> {
    %empty = tensor.empty() : tensor<5x3xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(w, c, k) -> (w + k, c)>, affine_map<(w, c, k) -> (c, k)>, affine_map<(w, c, k) -> (w, c)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %w : tensor<6x3xf32>, tensor<3x2xf32>) outs(%start : tensor<5x3xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<5x3xf32>
    ingot.yield %0 : tensor<5x3xf32>
  } : tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}
