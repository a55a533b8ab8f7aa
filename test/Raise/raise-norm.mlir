// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --ingot-normalize \
// RUN:   --ingot-raise-norm | FileCheck %s

// CHECK-LABEL: @layer_norm(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.norm centered %arg0 axis 1 epsilon 2.500000e-01
// CHECK-NEXT: return %[[Y]]
func.func @layer_norm(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %mean_sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mean = tosa.mul %mean_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %d = tosa.sub %x, %mean : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %square = tosa.mul %d, %d, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<4x1xf32>, tensor<1x1xf32>) -> tensor<4x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %y = tosa.mul %d, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// The squares overflow f16 unless this is raised.
// CHECK-LABEL: @half_rms_norm(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.norm %arg0 axis 1 epsilon 2.500000e-01 : tensor<4x768xf16>
// CHECK-NEXT: return %[[Y]]
func.func @half_rms_norm(%x: tensor<4x768xf16>) -> tensor<4x768xf16> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %square = tosa.mul %x, %x, %shift : (tensor<4x768xf16>, tensor<4x768xf16>, tensor<1xi8>) -> tensor<4x768xf16>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x768xf16>) -> tensor<4x1xf16>
  %inverse = "tosa.const"() <{values = dense<1.302000e-03> : tensor<1x1xf16>}> : () -> tensor<1x1xf16>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf16>, tensor<1x1xf16>, tensor<1xi8>) -> tensor<4x1xf16>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf16>}> : () -> tensor<1x1xf16>
  %radicand = tosa.add %moment, %epsilon : (tensor<4x1xf16>, tensor<1x1xf16>) -> tensor<4x1xf16>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf16>) -> tensor<4x1xf16>
  %y = tosa.mul %scale, %x, %shift : (tensor<4x1xf16>, tensor<4x768xf16>, tensor<1xi8>) -> tensor<4x768xf16>
  return %y : tensor<4x768xf16>
}

// -----

// CHECK-LABEL: @powers_without_epsilon(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.norm %arg0 axis 0 epsilon 0.000000e+00
// CHECK-NEXT: return %[[Y]]
func.func @powers_without_epsilon(%x: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %two = "tosa.const"() <{values = dense<2.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %square = tosa.pow %x, %two : (tensor<8x4xf32>, tensor<1x1xf32>) -> tensor<8x4xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 0 : i32} : (tensor<8x4xf32>) -> tensor<1x4xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<1x4xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<1x4xf32>
  %power = "tosa.const"() <{values = dense<-0.5> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %scale = tosa.pow %moment, %power : (tensor<1x4xf32>, tensor<1x1xf32>) -> tensor<1x4xf32>
  %y = tosa.mul %x, %scale, %shift : (tensor<8x4xf32>, tensor<1x4xf32>, tensor<1xi8>) -> tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}

// -----

// CHECK-LABEL: @divisions(
// CHECK-NOT: linalg.generic
// CHECK: %[[Y:.*]] = ingot.norm %arg0 axis 1 epsilon 0.000000e+00
// CHECK-NEXT: return %[[Y]]
func.func @divisions(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %square = tosa.mul %x, %x, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %count = "tosa.const"() <{values = dense<8.0> : tensor<4x1xf32>}> : () -> tensor<4x1xf32>
  %moment = arith.divf %sum, %count : tensor<4x1xf32>
  %root = math.sqrt %moment : tensor<4x1xf32>
  %zeros = "tosa.const"() <{values = dense<0.0> : tensor<1x8xf32>}> : () -> tensor<1x8xf32>
  %spread = tosa.add %root, %zeros : (tensor<4x1xf32>, tensor<1x8xf32>) -> tensor<4x8xf32>
  %y = arith.divf %x, %spread : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @flax(
// CHECK-NOT: linalg.generic
// CHECK: %[[N:.*]] = ingot.norm centered %arg0 axis 1 epsilon 2.500000e-01
// CHECK-NEXT: %[[GAMMA:.*]] = ingot.view %arg1 offset [0] sizes [4, 8] strides [0, 1]
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[N]], %[[GAMMA]] :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
func.func @flax(%x: tensor<4x8xf32>, %gamma: tensor<1x8xf32>) -> tensor<4x8xf32> {
  %mean_sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mean = tosa.mul %mean_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %floor = "tosa.const"() <{values = dense<0.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %square = tosa.mul %x, %x, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %mean_squared = tosa.mul %mean, %mean, %shift : (tensor<4x1xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %difference = tosa.sub %moment, %mean_squared : (tensor<4x1xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  %variance = tosa.maximum %floor, %difference : (tensor<1x1xf32>, tensor<4x1xf32>) -> tensor<4x1xf32>
  %d = tosa.sub %x, %mean : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %variance, %epsilon : (tensor<4x1xf32>, tensor<1x1xf32>) -> tensor<4x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %both = tosa.mul %scale, %gamma, %shift : (tensor<4x1xf32>, tensor<1x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %y = tosa.mul %d, %both, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @keras(
// CHECK-NOT: linalg.generic
// CHECK: %[[N:.*]] = ingot.norm centered %arg0 axis 1 epsilon 2.500000e-01
// CHECK-NEXT: %[[GAMMA:.*]] = ingot.view %arg1
// CHECK-NEXT: %[[BETA:.*]] = ingot.view %arg2
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[N]], %[[GAMMA]], %[[BETA]] :
// CHECK-NEXT: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %{{.*}}: f32)
// CHECK-NEXT: %[[P:.*]] = arith.mulf %[[A]], %[[B]]
// CHECK-NEXT: arith.addf %[[P]], %[[C]]
func.func @keras(%x: tensor<4x8xf32>, %gamma: tensor<1x8xf32>, %beta: tensor<1x8xf32>) -> tensor<4x8xf32> {
  %mean_sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mean = tosa.mul %mean_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %d = tosa.sub %x, %mean : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %square = tosa.mul %d, %d, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<4x1xf32>, tensor<1x1xf32>) -> tensor<4x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %both = tosa.mul %scale, %gamma, %shift : (tensor<4x1xf32>, tensor<1x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %scaled = tosa.mul %x, %both, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %scaled_mean = tosa.mul %mean, %both, %shift : (tensor<4x1xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %bias = tosa.sub %beta, %scaled_mean : (tensor<1x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = tosa.add %scaled, %bias : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @two_axes(
// CHECK: %[[X:.*]] = ingot.view %arg0 offset [0] sizes [%{{.*}}, 8, 3] strides [24, 3, 1]
// CHECK-NEXT: ingot.norm %[[X]] axis 1
// CHECK-NOT: linalg.generic
func.func @two_axes(%x: tensor<?x2x4x3xf32>) -> tensor<?x2x4x3xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %square = tosa.mul %x, %x, %shift : (tensor<?x2x4x3xf32>, tensor<?x2x4x3xf32>, tensor<1xi8>) -> tensor<?x2x4x3xf32>
  %columns = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<?x2x4x3xf32>) -> tensor<?x1x4x3xf32>
  %moment_sum = tosa.reduce_sum %columns {axis = 2 : i32} : (tensor<?x1x4x3xf32>) -> tensor<?x1x1x3xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<?x1x1x3xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<?x1x1x3xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<?x1x1x3xf32>, tensor<1x1x1x1xf32>) -> tensor<?x1x1x3xf32>
  %scale = tosa.rsqrt %radicand : (tensor<?x1x1x3xf32>) -> tensor<?x1x1x3xf32>
  %y = tosa.mul %x, %scale, %shift : (tensor<?x2x4x3xf32>, tensor<?x1x1x3xf32>, tensor<1xi8>) -> tensor<?x2x4x3xf32>
  return %y : tensor<?x2x4x3xf32>
}

// -----

// Only the RMS norm of the difference is there.
// CHECK-LABEL: @mean_along_another_axis(
// CHECK: %[[D:.*]] = linalg.generic {{.*}} ins(%arg0, %
// CHECK: ingot.norm %[[D]] axis 1
func.func @mean_along_another_axis(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %mean_sum = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<8x8xf32>) -> tensor<1x8xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mean = tosa.mul %mean_sum, %inverse, %shift : (tensor<1x8xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<1x8xf32>
  %d = tosa.sub %x, %mean : (tensor<8x8xf32>, tensor<1x8xf32>) -> tensor<8x8xf32>
  %square = tosa.mul %d, %d, %shift : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<1xi8>) -> tensor<8x8xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<8x8xf32>) -> tensor<8x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<8x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<8x1xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<8x1xf32>, tensor<1x1xf32>) -> tensor<8x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<8x1xf32>) -> tensor<8x1xf32>
  %y = tosa.mul %d, %scale, %shift : (tensor<8x8xf32>, tensor<8x1xf32>, tensor<1xi8>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

// CHECK-LABEL: @unbiased(
// CHECK-NOT: ingot.norm
// CHECK: return
func.func @unbiased(%x: tensor<4x9xf32>) -> tensor<4x9xf32> {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %square = tosa.mul %x, %x, %shift : (tensor<4x9xf32>, tensor<4x9xf32>, tensor<1xi8>) -> tensor<4x9xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x9xf32>) -> tensor<4x1xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<4x1xf32>, tensor<1x1xf32>) -> tensor<4x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %y = tosa.mul %x, %scale, %shift : (tensor<4x9xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x9xf32>
  return %y : tensor<4x9xf32>
}

// -----

// CHECK-LABEL: @numerator_is_not_centered(
// CHECK-NOT: ingot.norm
// CHECK: return
func.func @numerator_is_not_centered(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %mean_sum = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %inverse = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mean = tosa.mul %mean_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %d = tosa.sub %x, %mean : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
  %square = tosa.mul %d, %d, %shift : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  %moment_sum = tosa.reduce_sum %square {axis = 1 : i32} : (tensor<4x8xf32>) -> tensor<4x1xf32>
  %moment = tosa.mul %moment_sum, %inverse, %shift : (tensor<4x1xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<4x1xf32>
  %epsilon = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %radicand = tosa.add %moment, %epsilon : (tensor<4x1xf32>, tensor<1x1xf32>) -> tensor<4x1xf32>
  %scale = tosa.rsqrt %radicand : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %y = tosa.mul %x, %scale, %shift : (tensor<4x8xf32>, tensor<4x1xf32>, tensor<1xi8>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// CHECK-LABEL: @dynamic_length(
// CHECK-NOT: linalg.generic
// CHECK: ingot.norm %arg0 axis 1
func.func @dynamic_length(%x: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c1 : tensor<4x?xf32>
  %integer = arith.index_cast %size : index to i64
  %count = arith.sitofp %integer : i64 to f32
  %rows = tensor.empty() : tensor<4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%rows : tensor<4xf32>) -> tensor<4xf32>
  %sum = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x?xf32>) outs(%zeros : tensor<4xf32>) {
  ^bb0(%element: f32, %running: f32):
    %square = arith.mulf %element, %element : f32
    %next = arith.addf %running, %square : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  %empty = tensor.empty(%size) : tensor<4x?xf32>
  %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sum : tensor<4x?xf32>, tensor<4xf32>) outs(%empty : tensor<4x?xf32>) {
  ^bb0(%element: f32, %total: f32, %unused: f32):
    %moment = arith.divf %total, %count : f32
    %root = math.sqrt %moment : f32
    %normal = arith.divf %element, %root : f32
    linalg.yield %normal : f32
  } -> tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}
