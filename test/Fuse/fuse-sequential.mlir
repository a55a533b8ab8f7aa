// RUN: ingot-opt %s --split-input-file --ingot-fuse | FileCheck %s

// A compaction is one kernel, which gives its count as a tensor.
// CHECK-LABEL: @compact
// CHECK: %[[FUSED:.*]]:2 = ingot.fused
// CHECK-NEXT: scf.for
// CHECK-NOT: ingot.fused
// CHECK: tensor.extract %[[FUSED]]#1[]
func.func @compact(%x: tensor<9xi1>, %list: tensor<?xindex>) -> (tensor<?xindex>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %y:2 = scf.for %i = %c0 to %c9 step %c1 iter_args(%old = %list, %k = %c0) -> (tensor<?xindex>, index) {
    %is_set = tensor.extract %x[%i] : tensor<9xi1>
    %next:2 = scf.if %is_set -> (tensor<?xindex>, index) {
      %new = tensor.insert %i into %old[%k] : tensor<?xindex>
      %more = arith.addi %k, %c1 : index
      scf.yield %new, %more : tensor<?xindex>, index
    } else {
      scf.yield %old, %k : tensor<?xindex>, index
    }
    scf.yield %next#0, %next#1 : tensor<?xindex>, index
  }
  return %y#0, %y#1 : tensor<?xindex>, index
}

// -----

// Each kernel reads the vector for itself.
// CHECK-LABEL: @vectors
// CHECK-NOT: vector.
// CHECK: ingot.fused
// CHECK-NEXT: vector.transfer_read
// CHECK-NEXT: vector.reduction
// CHECK: ingot.fused
// CHECK-NEXT: vector.transfer_read
// CHECK-NEXT: vector.transfer_write
func.func @vectors(%x: tensor<9xf32>, %at: index, %pad: f32) -> (f32, tensor<9xf32>) {
  %c0 = arith.constant 0 : index
  %lanes = vector.transfer_read %x[%at], %pad : tensor<9xf32>, vector<4xf32>
  %sum = vector.reduction <add>, %lanes : vector<4xf32> into f32
  %y = vector.transfer_write %lanes, %x[%c0] : vector<4xf32>, tensor<9xf32>
  return %sum, %y : f32, tensor<9xf32>
}
