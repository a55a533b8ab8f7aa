// RUN: ingot-opt %s --split-input-file --ingot-gpu-tile --cse | FileCheck %s

// Shared memory holds one step's weights, its keys or values, and the queries.
// CHECK-LABEL: @by_scalars
// CHECK-DAG: memref.alloca() : memref<384xf32, #gpu.address_space<workgroup>>
// CHECK-DAG: memref.alloca() : memref<320xf32, #gpu.address_space<workgroup>>
// CHECK-DAG: memref.alloca() : memref<320xf32, #gpu.address_space<workgroup>>
// CHECK: scf.forall (%{{.*}}) in (8)
// CHECK: scf.for {{.*}} to %c256_i32 step %c16_i32
// CHECK-COUNT-2: gpu.barrier
// CHECK: math.fma
// CHECK-COUNT-3: gpu.shuffle xor
// CHECK: math.exp
// CHECK-COUNT-2: gpu.barrier
// CHECK: math.fma
// CHECK: arith.divf
module attributes {ingot.target = "cuda"} {
  func.func private @by_scalars(%x: tensor<?xf32>) -> tensor<2x64x16xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = attention, vector_loop = 2, lanes = 2, row_loop = 1,
                                                 unroll = 16, task_rows = 16, task_columns = 16, threads = 128>} {
    %q = ingot.view %x offset [0] sizes [2, 64, 16] strides [1024, 16, 1] : tensor<?xf32> to tensor<2x64x16xf32>
    %k = ingot.view %x offset [0] sizes [2, 256, 16] strides [4096, 16, 1] : tensor<?xf32> to tensor<2x256x16xf32>
    %0 = ingot.attention %q, %k, %k {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<2x64x16xf32>, tensor<2x256x16xf32>, tensor<2x256x16xf32> -> tensor<2x64x16xf32>
    return %0 : tensor<2x64x16xf32>
  }
}

// -----

// The weights go from one mma.sync to the next in registers.
// CHECK-LABEL: @by_mma
// CHECK-NOT: memref<{{.*}}xf32, #gpu
// CHECK-COUNT-2: nvvm.ldmatrix {{.*}} #nvvm.mma_layout<row>
// CHECK-COUNT-2: nvvm.mma.sync
// CHECK: math.exp
// CHECK: nvvm.ldmatrix {{.*}} #nvvm.mma_layout<col>
// CHECK-COUNT-2: nvvm.mma.sync
module attributes {ingot.target = "cuda"} {
  func.func private @by_mma(%x: tensor<?xf16>) -> tensor<64x16xf16>
      attributes {ingot.kernel = #ingot.schedule<kind = attention, vector_loop = 1, lanes = 2, vectors = 2, row_loop = 0,
                                                 rows = 2, unroll = 16, task_rows = 64, task_columns = 16, threads = 128>} {
    %q = ingot.view %x offset [0] sizes [64, 16] strides [16, 1] : tensor<?xf16> to tensor<64x16xf16>
    %0 = ingot.attention %q, %q, %q {
    ^bb0(%product: f32):
      ingot.yield %product : f32
    } : tensor<64x16xf16>, tensor<64x16xf16>, tensor<64x16xf16> -> tensor<64x16xf16>
    return %0 : tensor<64x16xf16>
  }
}
