// RUN: ingot-opt %s --split-input-file --ingot-gpu-tile --cse | FileCheck %s

// A row in registers is loaded once and exponentiated once. Eight lanes reduce
// it by three shuffles for the maximum, and three for the sum.
// CHECK-LABEL: @in_registers
// CHECK: scf.forall (%{{.*}}) in (4)
// CHECK: vector.load {{.*}} {alignment = 16 : i64}
// CHECK-NOT: load
// CHECK-COUNT-3: gpu.shuffle xor
// CHECK-COUNT-4: math.exp
// CHECK-COUNT-3: gpu.shuffle xor
// CHECK-NOT: {{math.exp|gpu\.|load}}
// CHECK: vector.store
module attributes {ingot.target = "cuda"} {
  func.func private @in_registers(%x: tensor<?xf32>) -> tensor<64x32xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, lanes = 4, task_rows = 16, threads = 128>} {
    %0 = ingot.view %x offset [0] sizes [64, 32] strides [32, 1] : tensor<?xf32> to tensor<64x32xf32>
    %1 = ingot.softmax %0 axis 1 : tensor<64x32xf32>
    return %1 : tensor<64x32xf32>
  }
}

// -----

// A longer row is walked twice. Its two subgroups of 64 meet in shared memory.
// CHECK-LABEL: @streamed
// CHECK: memref.alloca() : memref<2xf32, #gpu.address_space<workgroup>>
// CHECK: scf.for {{.*}} iter_args
// CHECK: vector.load
// CHECK: scf.yield
// CHECK-COUNT-6: gpu.shuffle xor {{.*}}, %c64_i32
// CHECK: gpu.barrier
// CHECK: math.rsqrt
// CHECK: scf.for
// CHECK: vector.load
// CHECK: vector.store
module attributes {ingot.target = "amdgpu"} {
  func.func private @streamed(%x: tensor<?xf32>) -> tensor<3x4096xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, lanes = 4, threads = 128>} {
    %0 = ingot.view %x offset [0] sizes [3, 4096] strides [4096, 1] : tensor<?xf32> to tensor<3x4096xf32>
    %1 = ingot.norm %0 axis 1 epsilon 1.0e-5 : tensor<3x4096xf32>
    return %1 : tensor<3x4096xf32>
  }
}

// -----

// A dynamic length has a grid for each size of team.
// CHECK-LABEL: @dynamic
// CHECK-COUNT-3: scf.forall
module attributes {ingot.target = "cuda"} {
  func.func private @dynamic(%x: tensor<?xf32>, %n: index) -> tensor<5x?xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, threads = 128>} {
    %0 = ingot.view %x offset [0] sizes [5, %n] strides [%n, 1] : tensor<?xf32> to tensor<5x?xf32>
    %1 = ingot.softmax %0 axis 1 : tensor<5x?xf32>
    return %1 : tensor<5x?xf32>
  }
}
