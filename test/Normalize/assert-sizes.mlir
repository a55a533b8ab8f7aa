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

// -----

// CHECK-LABEL: @tensor_ops
// CHECK: cf.assert {{.*}} "a tensor must have the sizes of its cast"
// CHECK: cf.assert {{.*}} "a slice must lie within its tensor"
// CHECK: cf.assert {{.*}} "a reshape must keep the number of elements"
// CHECK: cf.assert {{.*}} "the parts of a concatenation must fit together"
// CHECK-NOT: cf.assert
func.func @tensor_ops(%x: tensor<?xf32>, %y: tensor<2x?xf32>, %z: tensor<2x3xf32>)
    -> (tensor<8xf32>, tensor<3xf32>, tensor<6xf32>, tensor<4x3xf32>, tensor<1x3xf32>) {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<8xf32>
  %1 = tensor.extract_slice %x[0] [3] [1] : tensor<?xf32> to tensor<3xf32>
  %shape = arith.constant dense<6> : tensor<1xi64>
  %2 = tensor.reshape %y(%shape) : (tensor<2x?xf32>, tensor<1xi64>) -> tensor<6xf32>
  %3 = tensor.concat dim(0) %y, %z : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %4 = tensor.extract_slice %z[1, 0] [1, 3] [1, 1] : tensor<2x3xf32> to tensor<1x3xf32>
  return %0, %1, %2, %3, %4 : tensor<8xf32>, tensor<3xf32>, tensor<6xf32>, tensor<4x3xf32>, tensor<1x3xf32>
}

// -----

// Upstream's verifier accepts this, although the last row starts at element 6.
// CHECK-LABEL: @corners
// CHECK: arith.cmpi slt, %c6, %c4
// CHECK: cf.assert
func.func @corners(%x: tensor<4xf32>, %y: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i - j + 3)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4xf32>) outs(%y : tensor<4x4xf32>) {
  ^bb0(%element: f32, %unused: f32):
    linalg.yield %element : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
