// RUN: ingot-opt %s --split-input-file --ingot-drop-signedness | FileCheck %s

// CHECK-LABEL: func.func @unsigned(%{{.+}}: tensor<4xi8>) -> tensor<4xi8>
// CHECK: tosa.maximum {{.*}} {input_unsigned = true}
// CHECK: dense<-56> : tensor<1xi8>
// CHECK: tosa.minimum {{.*}} {input_unsigned = true}
// CHECK: tosa.cast {{.*}} {input_unsigned = true} : (tensor<4xi8>) -> tensor<4xf32>
// CHECK: tosa.cast {{.*}} {output_unsigned = true} : (tensor<4xf32>) -> tensor<4xi8>
func.func @unsigned(%x: tensor<4xui8>) -> tensor<4xui8> {
  %0 = tosa.clamp %x {min_val = 3 : ui8, max_val = 200 : ui8} : (tensor<4xui8>) -> tensor<4xui8>
  %1 = tosa.cast %0 : (tensor<4xui8>) -> tensor<4xf32>
  %2 = tosa.cast %1 : (tensor<4xf32>) -> tensor<4xui8>
  return %2 : tensor<4xui8>
}

// -----

!quantized = tensor<2x!quant.uniform<i8:f32, 0.5:3>>

// CHECK-LABEL: func.func @quantized() -> tensor<2xi8>
// CHECK-NEXT: %[[C:.+]] = "tosa.const"() <{values = dense<[1, -2]> : tensor<2xi8>}> : () -> tensor<2xi8>
// CHECK-NEXT: return %[[C]]
func.func @quantized() -> tensor<2xi8> {
  %0 = "tosa.const"() {values = dense<[1, -2]> : tensor<2xi8>} : () -> !quantized
  %1 = quant.scast %0 : !quantized to tensor<2xi8>
  return %1 : tensor<2xi8>
}
