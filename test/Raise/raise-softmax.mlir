// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --ingot-normalize \
// RUN:   --ingot-raise-softmax | FileCheck %s

// CHECK-LABEL: @stable(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @stable(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @naive_and_commuted(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @naive_and_commuted(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %exp = tosa.exp %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %scale, %exp, %shift : (tensor<4x1xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// Adding zeros is how TOSA spreads the sum.
// CHECK-LABEL: @division(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @division(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %zeros = "tosa.const"() <{values = dense<0.0> : tensor<1x8xf32>}> : () -> tensor<1x8xf32>
  %spread = tosa.add %sum, %zeros : (tensor<4x1xf32>, tensor<1x8xf32>) -> tensor<4x8xf32>
  %y = arith.divf %exp, %spread : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @log_sum_exp(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @log_sum_exp(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %log = tosa.log %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %total = tosa.add %max, %log : (tensor<4x1xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  %log_y = tosa.sub %x, %total : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %y = math.exp %log_y : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @named(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 0
// CHECK-NEXT: return %[[Y]]
func.func @named(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %empty = tensor.empty() : tensor<4x8xf32>
  %y = linalg.softmax dimension(0) ins(%x : tensor<4x8xf32>) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @log_softmax(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax log %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @log_softmax(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %log = tosa.log %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %y = tosa.sub %shifted, %log : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @log_of_softmax(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax log %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @log_of_softmax(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %log = tosa.log %y : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %log : tensor<4x8xf32>
}

// -----

// JAX clamps the maximum with its initial value.
// CHECK-LABEL: @clamped_maximum(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @clamped_maximum(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %lowest = "tosa.const"() <{values = dense<0xFF800000> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %clamped = tosa.maximum %lowest, %max : (tensor<1x1xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %clamped : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @dynamic_middle_axis(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]]
func.func @dynamic_middle_axis(%x: tensor<?x?x3xf32>) -> tensor<?x?x3xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<?x?x3xf32>) -> tensor<?x1x3xf32>
  %shifted = tosa.sub %x, %max : (tensor<?x?x3xf32>, tensor<?x1x3xf32>) -> tensor<?x?x3xf32>
  %exp = tosa.exp %shifted : (tensor<?x?x3xf32>) -> tensor<?x?x3xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<?x?x3xf32>) -> tensor<?x1x3xf32>
  %scale = tosa.reciprocal %sum : (tensor<?x1x3xf32>) -> tensor<?x1x3xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<?x?x3xf32>, tensor<?x1x3xf32>, tensor<1xi8>) -> tensor<?x?x3xf32>
  return %y : tensor<?x?x3xf32>
}

// -----

// CHECK-LABEL: @half(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1 : tensor<4x8xf16>
// CHECK-NEXT: return %[[Y]]
func.func @half(%x: tensor<4x8xf16>) -> tensor<4x8xf16> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf16>) -> tensor<4x1xf16>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf16>, tensor<4x1xf16>) -> tensor<4x8xf16>
  %exp = tosa.exp %shifted : (tensor<4x8xf16>) -> tensor<4x8xf16>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf16>) -> tensor<4x1xf16>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf16>) -> tensor<4x1xf16>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf16>, tensor<4x1xf16>, tensor<1xi8>) -> tensor<4x8xf16>
  return %y : tensor<4x8xf16>
}

// -----

// CHECK-LABEL: @reshaped(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 2
// CHECK-NEXT: return %[[Y]]
func.func @reshaped(%x: tensor<2x3x8xf32>) -> tensor<2x3x8xf32> {
  %max = tosa.reduce_max %x {axis = 2 : i32} : (tensor<2x3x8xf32>) -> tensor<2x3x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<2x3x8xf32>, tensor<2x3x1xf32>) -> tensor<2x3x8xf32>
  %exp = tosa.exp %shifted : (tensor<2x3x8xf32>) -> tensor<2x3x8xf32>
  %shape_flat = tosa.const_shape {values = dense<[6, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %flat = tosa.reshape %exp, %shape_flat : (tensor<2x3x8xf32>, !tosa.shape<2>) -> tensor<6x8xf32>
  %sum = tosa.reduce_sum %flat {axis = 1 : i32} : (tensor<6x8xf32>) -> tensor<6x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<6x1xf32>) -> tensor<6x1xf32>
  %shape_kept = tosa.const_shape {values = dense<[2, 3, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %kept = tosa.reshape %scale, %shape_kept : (tensor<6x1xf32>, !tosa.shape<3>) -> tensor<2x3x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %kept, %shift : (tensor<2x3x8xf32>, tensor<2x3x1xf32>, tensor<1xi8>) -> tensor<2x3x8xf32>
  return %y : tensor<2x3x8xf32>
}

// -----

// CHECK-LABEL: @transposed_after_exp(
// CHECK: %[[T:.*]] = ingot.view %arg0 offset [0] sizes [8, 4] strides [1, 8]
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.softmax %[[T]] axis 1
// CHECK-NEXT: return %[[Y]]
func.func @transposed_after_exp(%x: tensor<4x8xf32>) -> tensor<8x4xf32> {
  %exp = tosa.exp %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %turned = tosa.transpose %exp {perms = array<i32: 1, 0>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %sum = tosa.reduce_sum %turned {axis = 1 : i32} : (tensor<8x4xf32>) -> tensor<8x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<8x1xf32>) -> tensor<8x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %turned, %scale, %shift : (tensor<8x4xf32>, tensor<8x1xf32>, tensor<1xi8>) -> tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}

// -----

// CHECK-LABEL: @exp_is_a_result(
// CHECK: %[[EXP:.*]] = linalg.generic {{.*}} ins(%{{[0-9]+}} : tensor<4x8xf32>)
// CHECK: math.exp
// CHECK: %[[Y:.*]] = ingot.softmax %arg0 axis 1
// CHECK-NEXT: return %[[Y]], %[[EXP]]
func.func @exp_is_a_result(%x: tensor<4x8xf32>) -> (tensor<4x8xf32>, tensor<4x8xf32>) {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y, %exp : tensor<4x8xf32>, tensor<4x8xf32>
}

// -----

// This is still a softmax, but of the difference.
// CHECK-LABEL: @maximum_of_another_tensor(
// CHECK: %[[D:.*]] = linalg.generic {{.*}} ins(%arg0, %
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.subf
// CHECK: ingot.softmax %[[D]] axis 1
func.func @maximum_of_another_tensor(%x: tensor<4x8xf32>, %other: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %max = tosa.reduce_max %other {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %exp = tosa.exp %shifted : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @sum_spread_along_another_axis(
// CHECK-NOT: ingot.softmax
// CHECK: return
func.func @sum_spread_along_another_axis(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %max = tosa.reduce_max %x {axis = 1 : i32} : (tensor<8x8xf32>) -> tensor<8x1xf32>
  %shifted = tosa.sub %x, %max : (tensor<8x8xf32>, tensor<8x1xf32>) -> tensor<8x8xf32>
  %exp = tosa.exp %shifted : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %sum = tosa.reduce_sum %exp {axis = 1 : i32} : (tensor<8x8xf32>) -> tensor<8x1xf32>
  %shape_turned = tosa.const_shape {values = dense<[1, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %turned = tosa.reshape %sum, %shape_turned : (tensor<8x1xf32>, !tosa.shape<2>) -> tensor<1x8xf32>
  %scale = tosa.reciprocal %turned : (tensor<1x8xf32>) -> tensor<1x8xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<8x8xf32>, tensor<1x8xf32>, tensor<1xi8>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

// CHECK-LABEL: @sum_of_the_transpose(
// CHECK-NOT: ingot.softmax
// CHECK: return
func.func @sum_of_the_transpose(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %exp = tosa.exp %x : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %turned = tosa.transpose %exp {perms = array<i32: 1, 0>} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %sum = tosa.reduce_sum %turned {axis = 1 : i32} : (tensor<8x8xf32>) -> tensor<8x1xf32>
  %scale = tosa.reciprocal %sum : (tensor<8x1xf32>) -> tensor<8x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.mul %exp, %scale, %shift : (tensor<8x8xf32>, tensor<8x1xf32>, tensor<1xi8>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// The exponential is computed twice, and the softmax starts and ends mid-body.
// CHECK-LABEL: @within_bodies(
// CHECK: %[[SCALED:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<4x8xf32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
// CHECK: %[[P:.*]] = ingot.softmax %[[SCALED]] axis 1
// CHECK: linalg.generic {{.*}} ins(%[[P]] : tensor<4x8xf32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.negf
// CHECK-NEXT: linalg.yield
func.func @within_bodies(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %start = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %rows = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%start : f32) outs(%rows : tensor<4xf32>) -> tensor<4xf32>
  %sum = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xf32>) outs(%filled : tensor<4xf32>) {
  ^bb0(%element: f32, %running: f32):
    %scaled = arith.mulf %element, %two : f32
    %exp = math.exp %scaled : f32
    %next = arith.addf %exp, %running : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  %empty = tensor.empty() : tensor<4x8xf32>
  %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sum : tensor<4x8xf32>, tensor<4xf32>) outs(%empty : tensor<4x8xf32>) {
  ^bb0(%element: f32, %total: f32, %unused: f32):
    %scaled = arith.mulf %two, %element : f32
    %exp = math.exp %scaled : f32
    %share = arith.divf %exp, %total : f32
    %negated = arith.negf %share : f32
    linalg.yield %negated : f32
  } -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// CHECK-LABEL: @sum_starts_at_one(
// CHECK-NOT: ingot.softmax
// CHECK: return
func.func @sum_starts_at_one(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %start = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %rows = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%start : f32) outs(%rows : tensor<4xf32>) -> tensor<4xf32>
  %sum = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x8xf32>) outs(%filled : tensor<4xf32>) {
  ^bb0(%element: f32, %running: f32):
    %scaled = arith.mulf %element, %two : f32
    %exp = math.exp %scaled : f32
    %next = arith.addf %exp, %running : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  %empty = tensor.empty() : tensor<4x8xf32>
  %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sum : tensor<4x8xf32>, tensor<4xf32>) outs(%empty : tensor<4x8xf32>) {
  ^bb0(%element: f32, %total: f32, %unused: f32):
    %scaled = arith.mulf %two, %element : f32
    %exp = math.exp %scaled : f32
    %share = arith.divf %exp, %total : f32
    %negated = arith.negf %share : f32
    linalg.yield %negated : f32
  } -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}
