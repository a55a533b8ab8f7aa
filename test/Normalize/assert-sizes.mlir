// RUN: ingot-opt %s --split-input-file --ingot-generalize --ingot-assert-sizes --cse | FileCheck %s

// RUN: rm -rf %t && mkdir %t && sed '/^\/\/ -----/,$d' %s > %t/product.mlir
// RUN: ingot compile %t/product.mlir -o %t/product.so
// RUN: ingot bench %t/product.so --dim input0.1=5 --dim input1.0=5 --seconds 0.01
// RUN: not ingot bench %t/product.so --dim input0.1=5 --dim input1.0=3 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: the model failed

// CHECK-LABEL: @product
// CHECK-DAG: %[[COLUMNS:.*]] = tensor.dim %arg0, %c1
// CHECK-DAG: %[[ROWS:.*]] = tensor.dim %arg1, %c0
// CHECK: %[[EQUAL:.*]] = arith.cmpi eq, %[[COLUMNS]], %[[ROWS]]
// CHECK: cf.assert %[[EQUAL]]
// CHECK-NOT: cf.assert
func.func @product(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x8xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%zero : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// -----

// Three taps at eight places reach element 9.
// CHECK-LABEL: @window
// CHECK: arith.cmpi slt, %c9, %dim
// CHECK: cf.assert
func.func @window(%x: tensor<?xf32>, %taps: tensor<3xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.conv_1d ins(%x, %taps : tensor<?xf32>, tensor<3xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// CHECK-LABEL: @destination
// CHECK: cf.assert
// CHECK: %[[SIZED:.*]] = ingot.view %arg1 offset [0] sizes [%c8]
// CHECK: outs(%[[SIZED]] :
func.func @destination(%x: tensor<8xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%x : tensor<8xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
