// DEFINE: %{passes} = --split-input-file --ingot-stage-import --ingot-stage-raise --ingot-fuse --ingot-schedule
// RUN: sed 's/MARCH/rv64gcv/' %s | ingot-opt %{passes} | FileCheck %s --check-prefixes=CHECK,V
// RUN: sed 's/MARCH/rv32imafc_zve32x_zvl64b/' %s | ingot-opt %{passes} | FileCheck %s --check-prefixes=CHECK,ZVE32X

// Seven rows of four registers, in panels of 128. Without float vectors the tile is scalar.
// CHECK-LABEL: module @matmul
// V:      kind = contraction, vector_loop = 1, lanes = 8, vectors = 16, row_loop = 0, rows = 7,
// ZVE32X: kind = contraction, vector_loop = 1, vectors = 3, row_loop = 0, rows = 8,
module @matmul attributes {ingot.march = "MARCH"} {
  func.func @main(%x: tensor<385x64xf32>, %w: tensor<64x512xf32>) -> tensor<385x512xf32> {
    %zero = arith.constant dense<0.0> : tensor<385x512xf32>
    %0 = linalg.matmul ins(%x, %w : tensor<385x64xf32>, tensor<64x512xf32>) outs(%zero : tensor<385x512xf32>) -> tensor<385x512xf32>
    return %0 : tensor<385x512xf32>
  }
}

// -----

// Sixteen columns fill only two registers of the usual length, which leaves room for more rows.
// CHECK-LABEL: module @few_columns
// CHECK: kind = contraction, vector_loop = 1, lanes = 4, vectors = 4, row_loop = 0, rows = 12,
module @few_columns attributes {ingot.march = "MARCH"} {
  func.func @main(%x: tensor<384x64xi8>, %w: tensor<64x16xi8>) -> tensor<384x16xi32> {
    %zero = arith.constant dense<0> : tensor<384x16xi32>
    %0 = linalg.matmul ins(%x, %w : tensor<384x64xi8>, tensor<64x16xi8>) outs(%zero : tensor<384x16xi32>) -> tensor<384x16xi32>
    return %0 : tensor<384x16xi32>
  }
}
