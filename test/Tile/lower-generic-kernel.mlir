// RUN: ingot-opt %s --split-input-file --ingot-lower-generic-kernel | FileCheck %s \
// RUN:   --implicit-check-not=tensor --implicit-check-not=linalg --implicit-check-not=memref.copy

// CHECK-LABEL: @strided_view(
// CHECK-SAME: %[[X:[a-z0-9]*]]: memref<?xf32>, %[[Y:[a-z0-9]*]]: memref<?xf32>)
// CHECK: memref.reinterpret_cast %[[X]] to offset: [0], sizes: [3, 2], strides: [1, 3]
// CHECK: scf.for
// CHECK:   math.exp
// CHECK: memref.reinterpret_cast %[[Y]]
// CHECK: memref.store
func.func private @strided_view(%x: tensor<?xf32>) -> tensor<3x2xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = generic>} {
  %v = ingot.view %x offset [0] sizes [3, 2] strides [1, 3] : tensor<?xf32> to tensor<3x2xf32>
  %0 = ingot.softmax %v axis 1 : tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// -----

// An input is never written, so the update goes to a copy.
// CHECK-LABEL: @update(
// CHECK: %[[COPY:.*]] = memref.alloc()
// CHECK: memref.store %arg1, %[[COPY]][%arg2]
func.func private @update(%x: tensor<?xf32>, %element: f32, %at: index) -> tensor<8xf32>
    attributes {ingot.kernel = #ingot.schedule<kind = generic>} {
  %v = ingot.view %x offset [0] sizes [8] strides [1] : tensor<?xf32> to tensor<8xf32>
  %0 = tensor.insert %element into %v[%at] : tensor<8xf32>
  return %0 : tensor<8xf32>
}
