// RUN: ingot-opt %s --ingot-gpu-tile --cse | FileCheck %s

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                            affine_map<(m, n, k) -> (m, n)>],
           iterator_types = ["parallel", "parallel", "reduction"]}

module attributes {ingot.target = "cuda"} {

// A step is stored, the next one's loads start, and one barrier follows. The left operand is turned.
// CHECK-LABEL: @pipelined(
// CHECK-SAME: %[[A:[a-z0-9]*]]: memref<?xf32>, %[[B:[a-z0-9]*]]: memref<?xf32>, %[[C:[a-z0-9]*]]: memref<?xf32>)
// CHECK: %[[SHARED:.*]] = memref.alloca() : memref<4160xf32, #gpu.address_space<workgroup>>
// CHECK: scf.forall (%{{.*}}) in (6) {
// CHECK:   vector.load %[[A]]{{.*}} {alignment = 16 : i64}
// CHECK:   vector.load %[[B]]{{.*}} {alignment = 16 : i64}
// CHECK:   scf.for
// CHECK-COUNT-4: memref.store %{{.*}}, %[[SHARED]]
// CHECK:     vector.store %{{.*}}, %[[SHARED]]
// CHECK:     scf.if
// CHECK:       vector.load %[[A]]
// CHECK:       vector.load %[[B]]
// CHECK:     gpu.barrier
// CHECK-COUNT-512: math.fma
// CHECK-NOT: gpu.barrier
// CHECK-COUNT-16: vector.store %{{.*}}, %[[C]]{{.*}} {alignment = 16 : i64}
func.func private @pipelined(%a: tensor<256x64xf32>, %b: tensor<64x384xf32>) -> tensor<256x384xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 4, vectors = 2, rows = 8, unroll = 8, task_rows = 128, task_columns = 128, threads = 256>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<256x384xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x384xf32>) -> tensor<256x384xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<256x64xf32>, tensor<64x384xf32>) outs(%zeros : tensor<256x384xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<256x384xf32>
  return %0 : tensor<256x384xf32>
}

// Both steps are in flight at once. Two slices of a subgroup meet by shuffles, and subgroups in shared memory.
// CHECK-LABEL: @sliced(
// CHECK-COUNT-8: vector.load %arg
// CHECK-NOT: scf.for
// CHECK-COUNT-256: math.fma
// CHECK-COUNT-16: gpu.shuffle xor
// CHECK-COUNT-2: gpu.barrier
// CHECK: vector.store %{{.*}}, %arg2
func.func private @sliced(%a: tensor<16x128xf32>, %b: tensor<128x16xf32>) -> tensor<16x16xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 4, rows = 4, unroll = 64, task_rows = 16, task_columns = 16, threads = 128>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x16xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x16xf32>) -> tensor<16x16xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<16x128xf32>, tensor<128x16xf32>) outs(%zeros : tensor<16x16xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}

// Every 4096 terms, which are 64 turns of 8 steps, the sums join their totals.
// CHECK-LABEL: @long_sum(
// CHECK: scf.for
// CHECK: %[[LAST:.*]] = arith.constant 63 : i32
// CHECK: %[[ENDS:.*]] = arith.cmpi eq, %{{.*}}, %[[LAST]]
// CHECK: scf.if %[[ENDS]]
// CHECK-COUNT-16: arith.addf
// CHECK: } else {
func.func private @long_sum(%a: tensor<32x8192xf32>, %b: tensor<8192x64xf32>) -> tensor<32x64xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 4, rows = 4, unroll = 8, task_rows = 32, task_columns = 64, threads = 128>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<32x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<32x64xf32>) -> tensor<32x64xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<32x8192xf32>, tensor<8192x64xf32>) outs(%zeros : tensor<32x64xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<32x64xf32>
  return %0 : tensor<32x64xf32>
}

// Each operand keeps its layout, and `ldmatrix` turns the right one.
// CHECK-LABEL: @halves(
// CHECK-COUNT-2: vector.load %arg{{.*}} {alignment = 16 : i64} : memref<?xbf16>, vector<8xbf16>
// CHECK: gpu.barrier
// CHECK: nvvm.ldmatrix {{.*}}mma_layout<col>
// CHECK: nvvm.ldmatrix {{.*}}mma_layout<row>
// CHECK-COUNT-2: nvvm.mma.sync {{.*}}mma_type<bf16>{{.*}}<m = 16, n = 8, k = 16>
// CHECK: vector.store %{{.*}}, %arg2{{.*}} {alignment = 16 : i64}
func.func private @halves(%a: tensor<32x16xbf16>, %b: tensor<16x32xbf16>) -> tensor<32x32xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, row_loop = 0,
        lanes = 2, vectors = 2, rows = 2, unroll = 16, task_rows = 32, task_columns = 32, threads = 128>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<32x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<32x32xf32>) -> tensor<32x32xf32>
  %0 = linalg.generic #matmul ins(%a, %b : tensor<32x16xbf16>, tensor<16x32xbf16>) outs(%zeros : tensor<32x32xf32>) {
  ^bb0(%x: bf16, %y: bf16, %sum: f32):
    %u = arith.extf %x : bf16 to f32
    %v = arith.extf %y : bf16 to f32
    %p = arith.mulf %u, %v : f32
    %s = arith.addf %sum, %p : f32
    linalg.yield %s : f32
  } -> tensor<32x32xf32>
  return %0 : tensor<32x32xf32>
}

}
