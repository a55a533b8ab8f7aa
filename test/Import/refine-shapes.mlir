// RUN: ingot-opt %s --ingot-declare-interface=dimensions=input0.0=8 --ingot-refine-shapes \
// RUN:   | FileCheck %s

// CHECK:      outputs = [#ingot.port<name = "output0", type = tensor<8x?xf32>>]
// CHECK:      func.func @main(%[[X:.+]]: tensor<8x?xf32>) -> tensor<8x?xf32>
// CHECK-NOT:    tensor.cast
// CHECK:        %[[Y:.+]] = linalg.exp ins(%[[X]] : tensor<8x?xf32>)
// CHECK-NEXT:   return %[[Y]]
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %y = linalg.exp ins(%x : tensor<?x?xf32>) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
