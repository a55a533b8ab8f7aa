// RUN: ingot-opt %s --ingot-share-weights --mlir-print-local-scope | FileCheck %s

#bias = #ingot.weight<type = tensor<2xf32>, data = dense<[1.0, 2.0]> : tensor<2xf32>>
#wide = #ingot.weight<type = tensor<1x2xf32, #ingot.panels<width = 32>>, data = dense<[3.0, 4.0]> : tensor<2xf32>>
#narrow = #ingot.weight<type = tensor<1x2xf32, #ingot.panels<width = 8>>, data = dense<[3.0, 4.0]> : tensor<2xf32>>

module attributes {ingot.target = "x86-64"} {
  // CHECK:      shared_weight_bytes = 64
  // CHECK-SAME: "x86-64-v4", ingot.weights = [[ALL:.*width = 32.*tensor<2xf32>, data.*width = 8.*]]} {
  module attributes {ingot.target = "x86-64-v4", ingot.weights = [#wide, #bias]} {
    func.func @main(%weights: memref<?xi8> {ingot.role = "weights"}) {
      // CHECK: memref.view %arg0[%c128{{.*}}][] : memref<?xi8> to memref<2xf32>
      %c128 = arith.constant 128 : index
      %bias = memref.view %weights[%c128][] : memref<?xi8> to memref<2xf32>
      return
    }
  }
  // CHECK: "x86-64-v3", ingot.weights = [[ALL]]} {
  module attributes {ingot.target = "x86-64-v3", ingot.weights = [#narrow, #bias]} {
    func.func @main(%weights: memref<?xi8> {ingot.role = "weights"}) {
      %c0 = arith.constant 0 : index
      %c64 = arith.constant 64 : index
      // CHECK: memref.view %arg0[%c192][] : memref<?xi8> to memref<8xf32>
      %narrow = memref.view %weights[%c0][] : memref<?xi8> to memref<8xf32>
      // CHECK: memref.view %arg0[%c128][] : memref<?xi8> to memref<2xf32>
      %bias = memref.view %weights[%c64][] : memref<?xi8> to memref<2xf32>
      return
    }
  }
}
