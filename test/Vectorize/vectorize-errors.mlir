// RUN: ingot-opt %s --split-input-file --ingot-vectorize --verify-diagnostics

func.func @not_flat(%out: memref<8xf32>) {
  // expected-error @+1 {{expected operand 0 to be a memref.reinterpret_cast of a flat buffer}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%out : memref<8xf32>) attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8>} {
  ^bb0(%element: f32):
    linalg.yield %element : f32
  }
  return
}

// -----

func.func @not_associative(%x: memref<?xf32>, %out: memref<?xf32>) {
  %0 = memref.reinterpret_cast %x to offset: [0], sizes: [16], strides: [1] : memref<?xf32> to memref<16xf32>
  %1 = memref.reinterpret_cast %out to offset: [0], sizes: [], strides: [] : memref<?xf32> to memref<f32>
  // expected-error @+1 {{expected an associative reduction}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : memref<16xf32>) outs(%1 : memref<f32>) attrs = {ingot.vector = #ingot.vector<loop = 0, lanes = 8>} {
  ^bb0(%element: f32, %running: f32):
    %updated = arith.subf %element, %running : f32
    linalg.yield %updated : f32
  }
  return
}
