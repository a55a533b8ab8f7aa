// RUN: ingot-opt %s --ingot-gpu-qualify-buffers --ingot-gpu-extract-kernels \
// RUN:   | FileCheck %s --check-prefix=GPU
// RUN: ingot-opt %s --ingot-gpu-qualify-buffers --ingot-gpu-extract-kernels \
// RUN:   --ingot-gpu-convert-to-llvm | FileCheck %s --check-prefix=NVVM --implicit-check-not=llvm.call
// RUN: sed 's/"cuda"/"amdgpu"/' %s | ingot-opt --ingot-gpu-qualify-buffers --ingot-gpu-extract-kernels \
// RUN:   --ingot-gpu-convert-to-llvm | FileCheck %s --check-prefix=ROCDL --implicit-check-not=llvm.call

// GPU:      func.func @main
// GPU:      gpu.module @kernels
// GPU:      gpu.func @exchange(%{{.*}}: memref<f32> {llvm.noalias},
// GPU-SAME:   %[[WORD:.*]]: i64, %{{.*}}: memref<f32>, %[[FIRST:.*]]: index)
// GPU-SAME:   workgroup(%{{.*}} : memref<64xf32, 3> {llvm.align = 16 : i64})
// GPU-SAME:   kernel attributes {known_block_size = array<i32: 64, 1, 1>, nvvm.minctasm = 1 : i32}
// GPU:        %[[BITS:.*]] = arith.trunci %[[WORD]] : i64 to i32
// GPU:        arith.bitcast %[[BITS]] : i32 to f32
// GPU:        %[[BLOCK:.*]] = gpu.block_id x
// GPU:        arith.addi %[[FIRST]], %[[BLOCK]]

// NVVM: llvm.mlir.global internal @{{.*}} {addr_space = 3 : i32, alignment = 16 : i64}
// NVVM: llvm.func @exchange(%{{.*}}: !llvm.ptr {llvm.noalias}
// NVVM-SAME: nvvm.kernel, nvvm.maxntid = array<i32: 64, 1, 1>
// NVVM: nvvm.barrier
// NVVM: nvvm.shfl.sync bfly
// NVVM: llvm.intr.sqrt
// NVVM: llvm.intr.maxnum

// ROCDL: llvm.func @exchange
// ROCDL-SAME: rocdl.flat_work_group_size = "64,64"
// ROCDL: llvm.alloca {{.*}} -> !llvm.ptr<5>
// ROCDL: rocdl.{{.*}}barrier
// ROCDL: rocdl.ds_bpermute
// ROCDL: llvm.intr.sqrt
module attributes {ingot.target = "cuda"} {
  func.func @main() {
    return
  }

  func.func private @exchange(%x: memref<?xf32>, %floor: f32, %y: memref<?xf32>,
                              %begin: index, %end: index, %worker: index)
      attributes {ingot.kernel = #ingot.schedule<kind = row, threads = 64>} {
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %shared = memref.alloca() : memref<64xf32, #gpu.address_space<workgroup>>
    %own = memref.alloca() : memref<4xf32>
    %thread = gpu.thread_id x
    %element = memref.load %x[%thread] : memref<?xf32>
    memref.store %element, %shared[%thread] : memref<64xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %old = memref.load %y[%begin] : memref<?xf32>
    %other, %valid = gpu.shuffle xor %old, %one, %width : f32
    %root = math.sqrt %other : f32
    %new = arith.maxnumf %root, %floor : f32
    memref.store %new, %y[%thread] : memref<?xf32>
    return
  }
}
