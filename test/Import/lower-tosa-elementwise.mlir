// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=" tosa."

// CHECK-LABEL: func.func @static_broadcast
// CHECK:      linalg.generic
// CHECK-SAME:   (d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>
// CHECK:      arith.subf
func.func @static_broadcast(%a: tensor<2x1xf32>, %b: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.sub %a, %b : (tensor<2x1xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// The common size is computed and checked once, however often it is needed.
// CHECK-LABEL: func.func @dynamic_broadcast
// CHECK:      cf.assert %{{.+}}, "tosa.add: the operands' sizes along axis 0 must be equal or 1"
// CHECK:      %[[N:.+]] = arith.select
// CHECK:      ingot.view %arg0 offset [0] sizes [%[[N]], 8] strides [%{{.+}}, 1]
// CHECK:      ingot.view %arg1 offset [0] sizes [%[[N]], 8] strides [%{{.+}}, 1]
// CHECK:      tensor.empty(%[[N]])
// CHECK-NOT:  {{cf.assert|arith.select|scf.if}}
// CHECK:      tensor.empty(%[[N]])
// CHECK-NOT:  {{cf.assert|arith.select|scf.if}}
// CHECK:      tensor.empty(%[[N]])
func.func @dynamic_broadcast(%a: tensor<?x8xf32>, %b: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = tosa.add %a, %b : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %1 = tosa.add %0, %a : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %2 = tosa.add %b, %1 : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  return %2 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: func.func @same_size
// CHECK-NOT: {{cf.assert|ingot.view}}
// CHECK:     return
func.func @same_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.exp %x : (tensor<?xf32>) -> tensor<*xf32>
  %1 = tosa.add %0, %x : (tensor<*xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: func.func @clamp
// CHECK:      arith.maximumf
// CHECK-NEXT: linalg.yield
// CHECK:      arith.maxnumf
// CHECK:      arith.minnumf
func.func @clamp(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 0x7F800000 : f32}
      : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.clamp %0 {min_val = 1.0 : f32, max_val = 6.0 : f32, nan_mode = IGNORE}
      : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @casts
// CHECK: arith.uitofp
// CHECK: math.roundeven
// CHECK: arith.constant -1.280000e+02
// CHECK: arith.fptosi
// CHECK: arith.constant 127 : i8
func.func @casts(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = tosa.cast %x {input_unsigned = true} : (tensor<4xi8>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// -----

// CHECK-LABEL: func.func @shifted_product
// CHECK: arith.muli {{.*}} : i64
// CHECK: arith.shrsi
func.func @shifted_product(%x: tensor<4xi32>) -> tensor<4xi32> {
  %shift = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.mul %x, %x, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
