// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --ingot-normalize \
// RUN:   --ingot-raise-attention | FileCheck %s

// CHECK-LABEL: @plain(
// CHECK-NEXT: %[[Y:.*]] = ingot.attention %arg0, %arg1, %arg2 {
// CHECK-NEXT: ^bb0(%[[S:.*]]: f32):
// CHECK-NEXT: ingot.yield %[[S]]
// CHECK-NEXT: }
// CHECK-NEXT: return %[[Y]]
func.func @plain(%q: tensor<6x5x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>) -> tensor<6x5x3xf32> {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %y = tosa.matmul %p, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y : tensor<6x5x3xf32>
}

// -----

// CHECK-LABEL: @mask_splits_the_batch(
// CHECK-NOT: linalg.generic
// CHECK: %[[Q:.*]] = ingot.view %arg0 offset [0] sizes [2, 3, 5, 4] strides [60, 20, 4, 1]
// CHECK: %[[K:.*]] = ingot.view %arg1 offset [0] sizes [2, 3, 7, 4] strides [84, 28, 4, 1]
// CHECK: %[[V:.*]] = ingot.view %arg2 offset [0] sizes [2, 3, 7, 3] strides [63, 21, 3, 1]
// CHECK: %[[MASK:.*]] = ingot.view %arg3 offset [0] sizes [2, 3, 5, 7] strides [7, 0, 0, 1]
// CHECK: %[[Y:.*]] = ingot.attention %[[Q]], %[[K]], %[[V]] extras(%[[MASK]] :
// CHECK-NEXT: ^bb0(%[[PRODUCT:.*]]: f32, %[[BIAS:.*]]: f32):
// CHECK: %[[SCALED:.*]] = arith.mulf %[[PRODUCT]], %cst
// CHECK-NEXT: %[[SCORE:.*]] = arith.addf %[[BIAS]], %[[SCALED]]
// CHECK-NEXT: ingot.yield %[[SCORE]]
// CHECK: ingot.view %[[Y]] offset [0] sizes [6, 5, 3]
func.func @mask_splits_the_batch(%q: tensor<6x5x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>, %mask: tensor<2x1x1x7xf32>) -> tensor<6x5x3xf32> {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %shape_heads = tosa.const_shape {values = dense<[2, 3, 5, 7]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %heads = tosa.reshape %scores, %shape_heads : (tensor<6x5x7xf32>, !tosa.shape<4>) -> tensor<2x3x5x7xf32>
  %half = "tosa.const"() <{values = dense<0.5> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.mul %heads, %half, %shift : (tensor<2x3x5x7xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<2x3x5x7xf32>
  %masked = tosa.add %mask, %scaled : (tensor<2x1x1x7xf32>, tensor<2x3x5x7xf32>) -> tensor<2x3x5x7xf32>
  %p = ingot.softmax %masked axis 3 : tensor<2x3x5x7xf32>
  %shape_flat = tosa.const_shape {values = dense<[6, 5, 7]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %flat = tosa.reshape %p, %shape_flat : (tensor<2x3x5x7xf32>, !tosa.shape<3>) -> tensor<6x5x7xf32>
  %y = tosa.matmul %flat, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y : tensor<6x5x3xf32>
}

// -----

// CHECK-LABEL: @half_with_select(
// CHECK: %[[Y:.*]] = ingot.attention %arg0, %arg1, %arg2 extras(%{{.*}} : tensor<6x5x7xi1>)
// CHECK-NEXT: ^bb0(%{{.*}}: f32, %{{.*}}: i1):
// CHECK: arith.truncf
// CHECK: arith.select
// CHECK: arith.extf
// CHECK-> tensor<6x5x3xf32>
// CHECK: linalg.generic {{.*}} ins(%[[Y]] :
func.func @half_with_select(%q: tensor<6x5x4xf16>, %k: tensor<6x7x4xf16>, %v: tensor<6x7x3xf16>, %visible: tensor<1x5x7xi1>) -> tensor<6x5x3xf16> {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf16>) -> tensor<6x4x7xf16>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x5x4xf16>, tensor<6x4x7xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<6x5x7xf16>
  %low = "tosa.const"() <{values = dense<-1.0e4> : tensor<1x1x1xf16>}> : () -> tensor<1x1x1xf16>
  %masked = tosa.select %visible, %scores, %low : (tensor<1x5x7xi1>, tensor<6x5x7xf16>, tensor<1x1x1xf16>) -> tensor<6x5x7xf16>
  %p = ingot.softmax %masked axis 2 : tensor<6x5x7xf16>
  %y = tosa.matmul %p, %v, %zero, %zero : (tensor<6x5x7xf16>, tensor<6x7x3xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<6x5x3xf16>
  return %y : tensor<6x5x3xf16>
}

// -----

// CHECK-LABEL: @one_query_of_dynamic_keys(
// CHECK-NOT: linalg.generic
// CHECK: ingot.attention
// CHECK: tensor<6x1x4xf32>, tensor<6x?x4xf32>, tensor<6x?x4xf32> -> tensor<6x1x4xf32>
func.func @one_query_of_dynamic_keys(%q: tensor<6x1x4xf32>, %k: tensor<6x?x4xf32>) -> tensor<6x1x4xf32> {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x?x4xf32>) -> tensor<6x4x?xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x1x4xf32>, tensor<6x4x?xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x1x?xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x1x?xf32>
  %y = tosa.matmul %p, %k, %zero, %zero : (tensor<6x1x?xf32>, tensor<6x?x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x1x4xf32>
  return %y : tensor<6x1x4xf32>
}

// -----

// Every matrix is transposed, so the result has to be too.
// CHECK-LABEL: @keys_first(
// CHECK: %[[Y:.*]] = ingot.attention %arg0, %arg1, %arg2 {
// CHECK: %[[T:.*]] = ingot.view %[[Y]] offset [0] sizes [6, 3, 5] strides [15, 1, 3]
// CHECK: linalg.generic {{.*}} ins(%[[T]] :
func.func @keys_first(%q: tensor<6x5x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>) -> tensor<6x3x5xf32> {
  %values = tosa.transpose %v {perms = array<i32: 0, 2, 1>} : (tensor<6x7x3xf32>) -> tensor<6x3x7xf32>
  %queries = tosa.transpose %q {perms = array<i32: 0, 2, 1>} : (tensor<6x5x4xf32>) -> tensor<6x4x5xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %k, %queries, %zero, %zero : (tensor<6x7x4xf32>, tensor<6x4x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x7x5xf32>
  %p = ingot.softmax %scores axis 1 : tensor<6x7x5xf32>
  %y = tosa.matmul %values, %p, %zero, %zero : (tensor<6x3x7xf32>, tensor<6x7x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x3x5xf32>
  return %y : tensor<6x3x5xf32>
}

// -----

// CHECK-LABEL: @softmax_over_queries(
// CHECK-NOT: ingot.attention
// CHECK: return
func.func @softmax_over_queries(%q: tensor<6x7x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>) -> tensor<6x7x3xf32> {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x7x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x7x7xf32>
  %p = ingot.softmax %scores axis 1 : tensor<6x7x7xf32>
  %y = tosa.matmul %p, %v, %zero, %zero : (tensor<6x7x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x7x3xf32>
  return %y : tensor<6x7x3xf32>
}

// -----

// CHECK-LABEL: @probabilities_are_a_result(
// CHECK-NOT: ingot.attention
// CHECK: return
func.func @probabilities_are_a_result(%q: tensor<6x5x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>) -> (tensor<6x5x3xf32>, tensor<6x5x7xf32>) {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %y = tosa.matmul %p, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y, %p : tensor<6x5x3xf32>, tensor<6x5x7xf32>
}

// -----

// CHECK-LABEL: @scores_are_a_result(
// CHECK-NOT: ingot.attention
// CHECK: return
func.func @scores_are_a_result(%q: tensor<6x5x4xf32>, %k: tensor<6x7x4xf32>, %v: tensor<6x7x3xf32>) -> (tensor<6x5x3xf32>, tensor<6x5x7xf32>) {
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %q, %keys, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %y = tosa.matmul %p, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y, %scores : tensor<6x5x3xf32>, tensor<6x5x7xf32>
}

// -----

// CHECK-LABEL: @nan_as_zero(
// CHECK-NOT: linalg.generic
// CHECK: ingot.attention nan_as_zero %arg0
// CHECK-NOT: linalg.generic
func.func @nan_as_zero(%q: tensor<6x5x4xf32>, %k: tensor<6x4x7xf32>, %v: tensor<6x7x3xf32>) -> (tensor<6x5x3xf32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %zeros = "tosa.const"() <{values = dense<0.0> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %scores = tosa.matmul %q, %k, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %nan = arith.cmpf uno, %p, %p : tensor<6x5x7xf32>
  %weights = tosa.select %nan, %zeros, %p : (tensor<6x5x7xi1>, tensor<1x1x1xf32>, tensor<6x5x7xf32>) -> tensor<6x5x7xf32>
  %y = tosa.matmul %weights, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y : tensor<6x5x3xf32>
}

// -----

// CHECK-LABEL: @nan_is_a_result(
// CHECK-NOT: ingot.attention
func.func @nan_is_a_result(%q: tensor<6x5x4xf32>, %k: tensor<6x4x7xf32>, %v: tensor<6x7x3xf32>) -> (tensor<6x5x3xf32>, tensor<6x5x7xi1>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %zeros = "tosa.const"() <{values = dense<0.0> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %scores = tosa.matmul %q, %k, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %nan = arith.cmpf uno, %p, %p : tensor<6x5x7xf32>
  %weights = tosa.select %nan, %zeros, %p : (tensor<6x5x7xi1>, tensor<1x1x1xf32>, tensor<6x5x7xf32>) -> tensor<6x5x7xf32>
  %y = tosa.matmul %weights, %v, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y, %nan : tensor<6x5x3xf32>, tensor<6x5x7xi1>
}

// -----

// The keys are scaled and repeated for three heads, and the values are repeated.
// The queries' factor is too large to move.
// CHECK-LABEL: @bypassed_copies(
// CHECK: linalg.generic {{.*}} ins(%arg0 :
// CHECK-NOT: linalg.generic
// CHECK: ingot.attention %{{.*}}, %arg1, %arg2 {
// CHECK-NEXT: ^bb0(%[[PRODUCT:.*]]: f32):
// CHECK-NEXT: %[[HALF:.*]] = arith.constant 5.000000e-01
// CHECK-NEXT: %[[SCORE:.*]] = arith.mulf %[[PRODUCT]], %[[HALF]]
// CHECK-NEXT: ingot.yield %[[SCORE]]
func.func @bypassed_copies(%q: tensor<6x5x4xf32>, %k: tensor<2x7x4xf32>, %v: tensor<2x7x3xf32>) -> tensor<6x5x3xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %half = "tosa.const"() <{values = dense<0.5> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %huge = "tosa.const"() <{values = dense<1.0e9> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %queries = tosa.mul %q, %huge, %shift : (tensor<6x5x4xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<6x5x4xf32>
  %all_k = ingot.view %k offset [0] sizes [2, 3, 7, 4] strides [28, 0, 4, 1] : tensor<2x7x4xf32> to tensor<2x3x7x4xf32>
  %all_v = ingot.view %v offset [0] sizes [2, 3, 7, 3] strides [21, 0, 3, 1] : tensor<2x7x3xf32> to tensor<2x3x7x3xf32>
  %flat_k = tensor.collapse_shape %all_k [[0, 1], [2], [3]] : tensor<2x3x7x4xf32> into tensor<6x7x4xf32>
  %values = tensor.collapse_shape %all_v [[0, 1], [2], [3]] : tensor<2x3x7x3xf32> into tensor<6x7x3xf32>
  %turned = tosa.transpose %flat_k {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %keys = tosa.mul %turned, %half, %shift : (tensor<6x4x7xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<6x4x7xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %queries, %keys, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  %p = ingot.softmax %scores axis 2 : tensor<6x5x7xf32>
  %y = tosa.matmul %p, %values, %zero, %zero : (tensor<6x5x7xf32>, tensor<6x7x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x3xf32>
  return %y : tensor<6x5x3xf32>
}
