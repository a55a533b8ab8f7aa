// RUN: ingot-opt %s --ingot-gpu-extract-kernels --split-input-file --verify-diagnostics

module attributes {ingot.target = "cuda"} {
  // expected-error @below {{the kernel 'greedy' needs 49168 bytes of shared memory, and a block has 49152}}
  func.func private @greedy(%begin: index, %end: index, %worker: index)
      attributes {ingot.kernel = #ingot.schedule<kind = row, threads = 64>} {
    %tile = memref.alloca() : memref<12288xf32, 3>
    %flag = memref.alloca() : memref<1xi8, 3>
    return
  }
}

// -----

module attributes {ingot.target = "cuda"} {
  // expected-error @below {{expected at most 1024 threads, found 2048}}
  func.func private @crowded(%begin: index, %end: index, %worker: index)
      attributes {ingot.kernel = #ingot.schedule<kind = row, threads = 2048>} {
    return
  }
}

// -----

module attributes {ingot.target = "cuda"} {
  // expected-error @below {{expected a function of a range of tasks}}
  func.func private @undistributed(%x: memref<?xf32>)
      attributes {ingot.kernel = #ingot.schedule<kind = generic>} {
    return
  }
}
