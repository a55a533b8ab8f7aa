// RUN: ingot-opt %s --split-input-file --ingot-tile --cse --verify-diagnostics | FileCheck %s

// Two tasks share four patches, which a worker transforms only if it does not hold them.
// Each of a patch's six products is a matmul of patches by channels by filters.
// CHECK-LABEL: @one_axis(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>, %[[W:[a-z0-9]*]]: memref<?xf32>, %[[Y:[a-z0-9]*]]: memref<?xf32>)
// CHECK: %[[HELD:.*]] = memref.alloca() : memref<index>
// CHECK: scf.forall (%{{.*}}) in (2) {
// CHECK:   memref.load %[[HELD]][]
// CHECK:   scf.if
// CHECK:     memref.reinterpret_cast %[[X]]
// CHECK:   memref.store %{{.*}}, %[[HELD]][]
// CHECK-COUNT-3: memref.reinterpret_cast %[[W]]
// CHECK:   scf.for %{{.*}} = %c0 to %c6
// CHECK:     iterator_types = ["parallel", "parallel", "reduction"]
// CHECK:   memref.reinterpret_cast %[[Y]]
func.func private @one_axis(%x: tensor<18x8xf32>, %w: tensor<8x3x32xf32, #ingot.panels<width = 16>>) -> tensor<16x32xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = winograd, vector_loop = 1, lanes = 8, vectors = 2, row_loop = 0, rows = 4,
                                               task_rows = 4, task_columns = 16, task_depth = 8, patch_width = 4>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x32xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x32xf32>) -> tensor<16x32xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(x, f, c, t) -> (x + t, c)>, affine_map<(x, f, c, t) -> (c, t, f)>,
                                        affine_map<(x, f, c, t) -> (x, f)>],
                       iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %w : tensor<18x8xf32>, tensor<8x3x32xf32, #ingot.panels<width = 16>>) outs(%start : tensor<16x32xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  } -> tensor<16x32xf32>
  return %0 : tensor<16x32xf32>
}

// -----

// A patch this long would exceed the documented error.
// expected-error @+1 {{does not suit the kernel "long_patch"}}
func.func private @long_patch(%x: tensor<18x8xf32>, %w: tensor<8x3x32xf32, #ingot.panels<width = 16>>) -> tensor<16x32xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = winograd, vector_loop = 1, lanes = 8, vectors = 2, row_loop = 0, rows = 4,
                                               task_rows = 4, task_columns = 16, task_depth = 8, patch_width = 8>} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<16x32xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<16x32xf32>) -> tensor<16x32xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(x, f, c, t) -> (x + t, c)>, affine_map<(x, f, c, t) -> (c, t, f)>,
                                        affine_map<(x, f, c, t) -> (x, f)>],
                       iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %w : tensor<18x8xf32>, tensor<8x3x32xf32, #ingot.panels<width = 16>>) outs(%start : tensor<16x32xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %updated = arith.addf %sum, %product : f32
    linalg.yield %updated : f32
  } -> tensor<16x32xf32>
  return %0 : tensor<16x32xf32>
}
