// RUN: ingot-opt %s --split-input-file --ingot-tile --cse | FileCheck %s
// RUN: ingot-opt %s --split-input-file --ingot-tile --cse --ingot-vectorize --cse | FileCheck %s --check-prefix=VECTOR

// The tile walks its panel in strips, and its two rows stay in registers.
// CHECK-LABEL: @contraction(
// CHECK: scf.while
// CHECK:   llvm.call_intrinsic "llvm.experimental.get.vector.length"
// CHECK:   %[[LENGTH:.*]] = arith.index_castui
// CHECK:   memref.alloca() {ingot.registers}
// CHECK:   sizes: [%[[LENGTH]], 32], strides: [1, 24]
// CHECK:   #ingot.vector<loop = 1, lanes = 8>
// VECTOR-LABEL: @contraction(
// VECTOR: scf.while
// VECTOR-NOT: scf.while
// VECTOR-NOT: vector.masked
// VECTOR:   scf.for {{.*}} -> (vector<[8]xf32>, vector<[8]xf32>)
// VECTOR:     vector.maskedload %arg1
// VECTOR-NOT: vector.masked
// VECTOR-COUNT-2: vector.maskedstore %arg2
module attributes {ingot.target = "riscv64"} {
  func.func private @contraction(%x: tensor<2x32xf32>, %w: tensor<32x21xf32, #ingot.panels<width = 24>>) -> tensor<2x21xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = contraction, vector_loop = 1, lanes = 8, vectors = 3, row_loop = 0, rows = 2,
                                                 task_rows = 2, task_columns = 24>} {
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty() : tensor<2x21xf32>
    %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x21xf32>) -> tensor<2x21xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                         iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%x, %w : tensor<2x32xf32>, tensor<32x21xf32, #ingot.panels<width = 24>>) outs(%start : tensor<2x21xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %product = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %product : f32
      linalg.yield %updated : f32
    } -> tensor<2x21xf32>
    return %0 : tensor<2x21xf32>
  }
}

// -----

// Each pass takes the most lanes that its values leave room for. A short last strip keeps the other lanes of the maximum.
// CHECK-LABEL: @softmax(
// CHECK: #ingot.vector<loop = 0, lanes = 16>
// CHECK:   arith.maxnumf
// CHECK: #ingot.vector<loop = 0, lanes = 8>
// CHECK:   math.exp
// CHECK: #ingot.vector<loop = 0, lanes = 16>
// CHECK:   arith.mulf
// VECTOR-LABEL: @softmax(
// VECTOR: scf.while
// VECTOR:   %[[MASK:.*]] = vector.create_mask %{{.*}} : vector<[16]xi1>
// VECTOR:   %[[RAISED:.*]] = arith.maxnumf %{{.*}}, %[[OLD:.*]] :
// VECTOR:   arith.select %[[MASK]], %[[RAISED]], %[[OLD]]
// VECTOR: vector.reduction <maxnumf>
module attributes {ingot.target = "riscv64"} {
  func.func private @softmax(%x: tensor<384xf32>) -> tensor<384xf32>
      attributes {ingot.kernel = #ingot.schedule<kind = row, vector_loop = 0, lanes = 16>} {
    %0 = ingot.softmax %x axis 0 : tensor<384xf32>
    return %0 : tensor<384xf32>
  }
}
