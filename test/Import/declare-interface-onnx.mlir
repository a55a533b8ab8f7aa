// RUN: ingot-opt %s --ingot-declare-interface | FileCheck %s
// RUN: ingot-opt %s --ingot-declare-interface=dimensions=batch=2 \
// RUN:   | FileCheck %s --check-prefix=FIXED

// CHECK:      #ingot.port<name = "ids", type = tensor<?x?xui8>, dimensions = [0, 1]>
// CHECK-SAME: #ingot.port<name = "mask", type = tensor<?x3x?xi8>, dimensions = [1, 0]>
// CHECK-SAME: outputs = [#ingot.port<name = "output0", type = tensor<?x?xui8>>]
// CHECK-SAME: dimensions = [#ingot.dimension<name = "batch">, #ingot.dimension<name = "n + 1">]

// FIXED: func.func @main(%{{.*}}: tensor<2x?xi8>, %{{.*}}: tensor<?x3x2xi8>)
func.func @main(
    %ids: tensor<?x?xi8> {onnx.name = "ids", onnx.dimensions = ["batch", "n + 1"], onnx.unsigned},
    %mask: tensor<?x3x?xi8> {onnx.name = "mask", onnx.dimensions = ["n + 1", "batch"]})
    -> (tensor<?x?xi8> {onnx.unsigned}) {
  return %ids : tensor<?x?xi8>
}
