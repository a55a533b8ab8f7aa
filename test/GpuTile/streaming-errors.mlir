// RUN: ingot-opt %s --split-input-file --ingot-gpu-tile --verify-diagnostics

module attributes {ingot.target = "cuda"} {
  // expected-error @+1 {{does not suit the kernel "wrong_kind"}}
  func.func private @wrong_kind(%x: tensor<6x100xf32>) -> tensor<6x100xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = window, vector_loop = 0, threads = 128>} {
    %0 = ingot.softmax %x axis 1 : tensor<6x100xf32>
    return %0 : tensor<6x100xf32>
  }
}

// -----

#id = affine_map<(i, j) -> (i, j)>
module attributes {ingot.target = "cuda"} {
  // expected-error @+1 {{does not suit the kernel "threads_do_not_cover_the_tile"}}
  func.func private @threads_do_not_cover_the_tile(%x: tensor<64x96xf32>) -> tensor<64x96xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = elementwise, vector_loop = 1, row_loop = 0,
                                                 task_rows = 32, task_columns = 32, threads = 96>} {
    %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
        ins(%x : tensor<64x96xf32>) outs(%x : tensor<64x96xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<64x96xf32>
    return %0 : tensor<64x96xf32>
  }
}
