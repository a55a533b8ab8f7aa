// RUN: ingot-opt %s --split-input-file --ingot-decompose \
// RUN:   | FileCheck %s --implicit-check-not=ingot.

// Raising finds each op again in its own definition.
// RUN: ingot-opt %s --split-input-file --ingot-decompose --ingot-stage-raise \
// RUN:   | FileCheck %s --check-prefix=AGAIN --implicit-check-not=reduction

// CHECK-LABEL: @softmax(
// CHECK: arith.constant 0xFF800000 : f32
// CHECK: %[[MAX:.*]] = linalg.generic {{.*}} ["reduction", "parallel"]} ins(%arg0 :
// CHECK: arith.extf
// CHECK-NEXT: arith.maximumf
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}} ins(%arg0, %[[MAX]] :
// CHECK: arith.subf
// CHECK-NEXT: math.exp {{.*}} : f32
// CHECK-NEXT: arith.addf
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[MAX]], %[[SUM]] :
// CHECK: math.exp
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.truncf
// AGAIN: ingot.softmax %{{.*}} axis 0 : tensor<?x8xf32>
func.func @softmax(%x: tensor<?x8xf16>) -> tensor<?x8xf16> {
  %y = ingot.softmax %x axis 0 : tensor<?x8xf16>
  return %y : tensor<?x8xf16>
}

// -----

// CHECK-LABEL: @log_softmax(
// CHECK: math.exp
// CHECK: %[[SHIFTED:.*]] = arith.subf
// CHECK-NEXT: %[[LOG:.*]] = math.log
// CHECK-NEXT: arith.subf %[[SHIFTED]], %[[LOG]]
// AGAIN: ingot.softmax log %arg0 axis 1
func.func @log_softmax(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %y = ingot.softmax log %x axis 1 : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// CHECK-LABEL: @layer_norm(
// CHECK: %[[COUNT:.*]] = arith.sitofp
// CHECK: %[[SUM:.*]] = linalg.generic
// CHECK: %[[SQUARES:.*]] = linalg.generic {{.*}} ins(%arg0, %[[SUM]] :
// CHECK: arith.divf %{{.*}}, %[[COUNT]]
// CHECK-NEXT: %[[D:.*]] = arith.subf
// CHECK-NEXT: arith.mulf %[[D]], %[[D]]
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[SUM]], %[[SQUARES]] :
// CHECK: math.sqrt
// AGAIN: ingot.norm centered %arg0 axis 1 epsilon 2.500000e-01
func.func @layer_norm(%x: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %y = ingot.norm centered %x axis 1 epsilon 0.25 : tensor<4x?xf32>
  return %y : tensor<4x?xf32>
}

// -----

// CHECK-LABEL: @rms_norm(
// CHECK-NOT: arith.subf
// CHECK: return
// AGAIN: ingot.norm %{{.*}} axis 1 epsilon 2.500000e-01
func.func @rms_norm(%x: tensor<4x8xbf16>) -> tensor<4x8xbf16> {
  %y = ingot.norm %x axis 1 epsilon 0.25 : tensor<4x8xbf16>
  return %y : tensor<4x8xbf16>
}

// -----

// CHECK-LABEL: @attention(
// CHECK: %[[PRODUCTS:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK: %[[SCORES:.*]] = linalg.generic {{.*}} ins(%[[PRODUCTS]], %arg3 :
// CHECK: %[[WEIGHTS:.*]] = linalg.generic {{.*}} ins(%[[SCORES]], %{{.*}}, %{{.*}} :
// CHECK: linalg.generic {{.*}} ins(%[[WEIGHTS]], %arg2 :
// AGAIN: ingot.attention %arg0, %arg1, %arg2 extras(%arg3 :
func.func @attention(%q: tensor<2x5x4xf32>, %k: tensor<2x7x4xf32>, %v: tensor<2x7x3xf32>,
                     %mask: tensor<2x5x7xf32>) -> tensor<2x5x3xf32> {
  %y = ingot.attention %q, %k, %v extras(%mask : tensor<2x5x7xf32>) {
  ^bb0(%product: f32, %bias: f32):
    %score = arith.addf %product, %bias : f32
    ingot.yield %score : f32
  } : tensor<2x5x4xf32>, tensor<2x7x4xf32>, tensor<2x7x3xf32> -> tensor<2x5x3xf32>
  return %y : tensor<2x5x3xf32>
}
