// RUN: ingot-opt %s --split-input-file --ingot-gpu-tile --verify-diagnostics

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                            affine_map<(m, n, k) -> (m, n)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

module attributes {ingot.target = "cuda"} {
// expected-error @+1 {{does not suit the kernel "exceeds_shared_memory"}}
func.func private @exceeds_shared_memory(%a: tensor<256x256xf32>, %b: tensor<256x256xf32>) -> tensor<256x256xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 4, vectors = 2, rows = 8, unroll = 64, task_rows = 128, task_columns = 128, threads = 256>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<256x256xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x256xf32>) -> tensor<256x256xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<256x256xf32>, tensor<256x256xf32>) outs(%zeros : tensor<256x256xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<256x256xf32>
  return %0 : tensor<256x256xf32>
}
}

// -----

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                            affine_map<(m, n, k) -> (m, n)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

module attributes {ingot.target = "cuda"} {
// expected-error @+1 {{does not suit the kernel "too_few_threads"}}
func.func private @too_few_threads(%a: tensor<256x256xf32>, %b: tensor<256x256xf32>) -> tensor<256x256xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 4, rows = 4, unroll = 8, task_rows = 128, task_columns = 128, threads = 256>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<256x256xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x256xf32>) -> tensor<256x256xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<256x256xf32>, tensor<256x256xf32>) outs(%zeros : tensor<256x256xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<256x256xf32>
  return %0 : tensor<256x256xf32>
}
}

// -----

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                            affine_map<(m, n, k) -> (m, n)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

module attributes {ingot.target = "amdgpu"} {
// expected-error @+1 {{does not suit the kernel "no_mma"}}
func.func private @no_mma(%a: tensor<256x256xf16>, %b: tensor<256x256xf16>) -> tensor<256x256xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 2, vectors = 2, rows = 2, unroll = 16, task_rows = 32, task_columns = 32, threads = 128>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<256x256xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x256xf32>) -> tensor<256x256xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<256x256xf16>, tensor<256x256xf16>) outs(%zeros : tensor<256x256xf32>) {
  ^bb0(%x: f16, %y: f16, %sum: f32):
    %u = arith.extf %x : f16 to f32
    %v = arith.extf %y : f16 to f32
    %p = arith.mulf %u, %v : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<256x256xf32>
  return %0 : tensor<256x256xf32>
}
}
