// RUN: ingot-opt %s --split-input-file --ingot-gpu-tile --verify-diagnostics

module attributes {ingot.target = "cuda"} {
  // expected-error @+1 {{does not suit the kernel "uneven_teams"}}
  func.func private @uneven_teams(%x: tensor<?xf32>) -> tensor<64x32xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, task_rows = 3, threads = 128>} {
    %0 = ingot.view %x offset [0] sizes [64, 32] strides [32, 1] : tensor<?xf32> to tensor<64x32xf32>
    %1 = ingot.softmax %0 axis 1 : tensor<64x32xf32>
    return %1 : tensor<64x32xf32>
  }
}

// -----

module attributes {ingot.target = "cuda"} {
  // expected-error @+1 {{does not suit the kernel "too_many_keys"}}
  func.func private @too_many_keys(%x: tensor<?xf32>) -> tensor<64x16xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = attention, vector_loop = 1, lanes = 2, row_loop = 0,
                                                 unroll = 4096, task_rows = 16, task_columns = 16, threads = 128>} {
    %q = ingot.view %x offset [0] sizes [64, 16] strides [16, 1] : tensor<?xf32> to tensor<64x16xf32>
    %0 = ingot.attention %q, %q, %q {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<64x16xf32>, tensor<64x16xf32>, tensor<64x16xf32> -> tensor<64x16xf32>
    return %0 : tensor<64x16xf32>
  }
}
