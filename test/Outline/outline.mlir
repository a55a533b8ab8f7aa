// RUN: ingot-opt %s --split-input-file --ingot-outline | FileCheck %s

// Kernels that differ only in their data and its offset are one function.
// CHECK-LABEL: @twins
// CHECK: ingot.dispatch @generic_0 ins(%arg0, %c8 :
// CHECK: ingot.dispatch @generic_0 ins(%arg1, %c16 :
// CHECK: ingot.dispatch @generic_1
// CHECK: func.func private @generic_0(%[[X:.*]]: tensor<?xf32>, %[[OFFSET:.*]]: index) -> tensor<8xf32>
// CHECK:   ingot.view %[[X]] offset [%[[OFFSET]]] sizes [8] strides [1]
// CHECK: func.func private @generic_1
// CHECK-NOT: func.func private
func.func @twins(%x: tensor<16xf32>, %y: tensor<3x8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = ingot.fused {
    %v = ingot.view %x offset [8] sizes [8] strides [1] : tensor<16xf32> to tensor<8xf32>
    %p = ingot.softmax %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  %1 = ingot.fused {
    %v = ingot.view %y offset [16] sizes [8] strides [1] : tensor<3x8xf32> to tensor<8xf32>
    %p = ingot.softmax %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  %2 = ingot.fused {
    %v = ingot.view %y offset [16] sizes [8] strides [1] : tensor<3x8xf32> to tensor<8xf32>
    %p = ingot.softmax log %v axis 0 : tensor<8xf32>
    ingot.yield %p : tensor<8xf32>
  } : tensor<8xf32>
  return %0, %1, %2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// -----

// A dynamic size is an argument, and the schedule goes with the function.
// CHECK-LABEL: @dynamic
// CHECK: ingot.dispatch @row_0 ins(%arg0, %{{.*}} : tensor<?x10xf32>, index)
// CHECK: func.func private @row_0(%[[X:.*]]: tensor<?xf32>, %[[ROWS:.*]]: index)
// CHECK-SAME: ingot.kernel = #ingot.schedule<kind = row, vector_loop = 1, lanes = 8>
// CHECK:   ingot.view %[[X]] offset [0] sizes [%[[ROWS]], 10] strides [10, 1]
func.func @dynamic(%x: tensor<?x10xf32>) -> tensor<?x10xf32> {
  %0 = ingot.fused schedule <kind = row, vector_loop = 1, lanes = 8> {
    %p = ingot.softmax %x axis 1 : tensor<?x10xf32>
    ingot.yield %p : tensor<?x10xf32>
  } : tensor<?x10xf32>
  return %0 : tensor<?x10xf32>
}

// -----

// Only the constant that differs becomes an argument.
// CHECK: %[[TWO:.*]] = arith.constant 2.0
// CHECK: ingot.dispatch @elementwise_0 ins(%{{.*}}, %[[TWO]] : tensor<8xf32>, f32)
// CHECK: %[[THREE:.*]] = arith.constant 3.0
// CHECK: ingot.dispatch @elementwise_0 ins(%{{.*}}, %[[THREE]] : tensor<8xf32>, f32)
// CHECK: func.func private @elementwise_0(%{{.*}}: tensor<?xf32>, %[[SCALE:.*]]: f32)
// CHECK:   %[[ONE:.*]] = arith.constant 1.0
// CHECK:   arith.mulf %{{.*}}, %[[SCALE]]
// CHECK:   arith.addf %{{.*}}, %[[ONE]]
// CHECK-NOT: func.func
#same = affine_map<(i) -> (i)>
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %one = arith.constant 1.0 : f32
  %0 = ingot.fused schedule <kind = elementwise, vector_loop = 0> {
    %empty = tensor.empty() : tensor<8xf32>
    %y = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
        ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %scale = arith.constant 2.0 : f32
      %scaled = arith.mulf %in, %scale : f32
      %shifted = arith.addf %scaled, %one : f32
      linalg.yield %shifted : f32
    } -> tensor<8xf32>
    ingot.yield %y : tensor<8xf32>
  } : tensor<8xf32>
  %1 = ingot.fused schedule <kind = elementwise, vector_loop = 0> {
    %empty = tensor.empty() : tensor<8xf32>
    %y = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
        ins(%0 : tensor<8xf32>) outs(%empty : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %scale = arith.constant 3.0 : f32
      %scaled = arith.mulf %in, %scale : f32
      %shifted = arith.addf %scaled, %one : f32
      linalg.yield %shifted : f32
    } -> tensor<8xf32>
    ingot.yield %y : tensor<8xf32>
  } : tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// The first insertion is in place. The second's tensor has another reader.
// CHECK-LABEL: func.func @stacks(
// CHECK: iter_args(%[[A:[a-z0-9]+]] = %{{.*}}, %[[B:[a-z0-9]+]] = %{{.*}}, %{{.*}} = %{{.*}})
// CHECK: ingot.dispatch @assembly_0 {{.*}} outs(%[[A]] :
// CHECK: %[[NEW:.*]] = tensor.empty()
// CHECK: ingot.dispatch @assembly_1 ins({{.*}}%[[B]]{{.*}}) outs(%[[NEW]] :
// CHECK: func.func private @assembly_0(
// CHECK: %[[EMPTY:.*]] = tensor.empty()
// CHECK: tensor.insert_slice %{{.*}} into %[[EMPTY]]
func.func @stacks(%row: tensor<1x8xf32>, %start: tensor<9x8xf32>) -> (tensor<9x8xf32>, tensor<9x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %y:3 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %start, %b = %start, %old = %start)
      -> (tensor<9x8xf32>, tensor<9x8xf32>, tensor<9x8xf32>) {
    %next_a = ingot.fused schedule <kind = assembly, lanes = 8, task_columns = 8> {
      %0 = tensor.insert_slice %row into %a[%i, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<9x8xf32>
      ingot.yield %0 : tensor<9x8xf32>
    } : tensor<9x8xf32>
    %next_b = ingot.fused schedule <kind = assembly, lanes = 8, task_columns = 8> {
      %0 = tensor.insert_slice %row into %b[%i, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<9x8xf32>
      ingot.yield %0 : tensor<9x8xf32>
    } : tensor<9x8xf32>
    scf.yield %next_a, %next_b, %b : tensor<9x8xf32>, tensor<9x8xf32>, tensor<9x8xf32>
  }
  return %y#0, %y#2 : tensor<9x8xf32>, tensor<9x8xf32>
}
