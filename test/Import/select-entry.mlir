// RUN: ingot-opt %s --split-input-file --ingot-select-entry | FileCheck %s

// CHECK:      module attributes {ingot.target = "x86-64-v3"} {
// CHECK-NEXT:   func.func @main(%[[X:.+]]: tensor<4xf32>)
// CHECK-NEXT:     %[[A:.+]] = tosa.tanh %[[X]]
// CHECK-NEXT:     %[[B:.+]] = tosa.tanh %[[A]]
// CHECK-NEXT:     return %[[B]]
// CHECK-NOT:    func.func
module attributes {ingot.target = "x86-64-v3", tfl.schema_version = 3 : i32} {
  func.func private @layer(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = tosa.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = call @layer(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = call @layer(%0) : (tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
  func.func @forward(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = call @twice(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}

// -----

// CHECK:      module {
// CHECK-NEXT:   func.func @main(%{{.+}}: tensor<2xi8>)
// CHECK-NOT:    func.func
func.func @other() {
  return
}
func.func private @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  return %x : tensor<2xi8>
}

// -----

// CHECK-NOT:  @global_seed
// CHECK:      memref.global "private" @used
// CHECK-NEXT: func.func @main
memref.global "private" @global_seed : memref<i64>
memref.global "private" @used : memref<i64>
func.func @forward() {
  %0 = memref.get_global @used : memref<i64>
  return
}
