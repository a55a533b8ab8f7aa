// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=" tosa."

// CHECK-LABEL: func.func @one_view
// CHECK-NEXT: %[[V:.+]] = ingot.view %arg0 offset [4] sizes [3, 2] strides [-1, 6]
// CHECK-NEXT: return %[[V]]
func.func @one_view(%x: tensor<12xf32>) -> tensor<3x2xf32> {
  %shape = tosa.const_shape {values = dense<[2, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[3, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %shape : (tensor<12xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x6xf32>) -> tensor<6x2xf32>
  %2 = tosa.slice %1, %start, %size : (tensor<6x2xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<3x2xf32>
  %3 = tosa.reverse %2 {axis = 0 : i32} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %3 : tensor<3x2xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic_reshapes
// CHECK-NOT: cf.assert
// CHECK:     arith.divsi
// CHECK:     cf.assert %{{.+}}, "tosa.reshape: the numbers of elements before and after must be equal"
func.func @dynamic_reshapes(%x: tensor<?x6xf32>) -> tensor<?x4xf32> {
  %exact = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %inexact = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %exact : (tensor<?x6xf32>, !tosa.shape<2>) -> tensor<?x3xf32>
  %1 = tosa.reshape %0, %inexact : (tensor<?x3xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: func.func @tile
// CHECK-NEXT: ingot.view %arg0 offset [0] sizes [4, 3] strides [0, 1]
// CHECK-NEXT: return
func.func @tile(%x: tensor<1x3xf32>) -> tensor<4x3xf32> {
  %multiples = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %multiples : (tensor<1x3xf32>, !tosa.shape<2>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: func.func @pad_and_concat
// CHECK: %[[VALUE:.+]] = arith.constant 7 : i8
// CHECK: tensor.pad %arg0 low[0, 1] high[0, 2]
// CHECK:   tensor.yield %[[VALUE]]
// CHECK: cf.assert %{{.+}}, "tosa.concat: the operands' sizes along axis 0 must be equal"
// CHECK: tensor.concat dim(1)
func.func @pad_and_concat(%a: tensor<?x2xi8>, %b: tensor<?x3xi8>) -> tensor<?x8xi8> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %value = "tosa.const"() {values = dense<7> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.pad %a, %padding, %value : (tensor<?x2xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<?x5xi8>
  %1 = tosa.concat %0, %b {axis = 1 : i32} : (tensor<?x5xi8>, tensor<?x3xi8>) -> tensor<?x8xi8>
  return %1 : tensor<?x8xi8>
}

// -----

// CHECK-LABEL: func.func @gather
// CHECK-DAG: %[[N:.+]] = linalg.index 0
// CHECK-DAG: %[[K:.+]] = arith.index_cast
// CHECK-DAG: %[[C:.+]] = linalg.index 2
// CHECK:     tensor.extract %arg0[%[[N]], %[[K]], %[[C]]]
func.func @gather(%table: tensor<1x9x4xf32>, %ids: tensor<1x?xi32>) -> tensor<1x?x4xf32> {
  %0 = tosa.gather %table, %ids : (tensor<1x9x4xf32>, tensor<1x?xi32>) -> tensor<1x?x4xf32>
  return %0 : tensor<1x?x4xf32>
}

// -----

// CHECK-LABEL: func.func @resize
// CHECK: tensor.empty(%{{.+}}) : tensor<1x?x8x3xf32>
// CHECK: tensor.extract %arg0
func.func @resize(%x: tensor<1x?x4x3xf32>) -> tensor<1x?x8x3xf32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border {mode = NEAREST_NEIGHBOR}
      : (tensor<1x?x4x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x8x3xf32>
  return %0 : tensor<1x?x8x3xf32>
}
