// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-fold-constants \
// RUN:   | FileCheck %s

// The inputs are weights, since MLIR would fold ops on `arith.constant` itself.

// CHECK-LABEL: @dequantize(
// CHECK-NEXT: ingot.weight {{.*}} dense<{{\[\[}}-6.400000e+01, 5.000000e-01], [6.000000e+00, 2.540000e+02]]>
// CHECK-NEXT: return
func.func @dequantize() -> tensor<2x2xf32> {
  %w = ingot.weight <type = tensor<2x2xi8>, data = dense<[[-128, 1], [3, 127]]> : tensor<2x2xi8>>
  %scales = ingot.weight <type = tensor<2xf32>, data = dense<[0.5, 2.0]> : tensor<2xf32>>
  %spread = ingot.view %scales offset [0] sizes [2, 2] strides [1, 0] : tensor<2xf32> to tensor<2x2xf32>
  %real = arith.sitofp %w : tensor<2x2xi8> to tensor<2x2xf32>
  %y = arith.mulf %real, %spread : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// Ties go to even, among normal numbers, among subnormals and into infinity.
// CHECK-LABEL: @round_to_half(
// CHECK-NEXT: ingot.weight {{.*}} dense<[26624, 26626, 0, 2, 31743, 31744, -32768, -1024, 32256]>
func.func @round_to_half() -> tensor<9xi16> {
  %w = ingot.weight <type = tensor<9xf32>,
      data = dense<[2049.0, 2051.0, 0x33000000, 0x33C00000, 65519.0, 65520.0,
                    -0.0, 0xFF800000, 0x7FC00000]> : tensor<9xf32>>
  %half = arith.truncf %w : tensor<9xf32> to tensor<9xf16>
  %bits = arith.bitcast %half : tensor<9xf16> to tensor<9xi16>
  return %bits : tensor<9xi16>
}

// -----

// Each step rounds or wraps to its own type.
// CHECK-LABEL: @narrow_steps(
// CHECK: ingot.weight {{.*}} dense<[0.000000e+00, 1.000000e+00]>
// CHECK: ingot.weight {{.*}} dense<[200, 2]>
func.func @narrow_steps() -> (tensor<2xbf16>, tensor<2xi32>) {
  %large = ingot.weight <type = tensor<2xbf16>, data = dense<[256.0, 2.0]> : tensor<2xbf16>>
  %one = arith.constant dense<1.0> : tensor<2xbf16>
  %sum = arith.addf %large, %one : tensor<2xbf16>
  %lost = arith.subf %sum, %large : tensor<2xbf16>
  %bytes = ingot.weight <type = tensor<2xi8>, data = dense<[100, -127]> : tensor<2xi8>>
  %twice = arith.addi %bytes, %bytes : tensor<2xi8>
  %wide = arith.extui %twice : tensor<2xi8> to tensor<2xi32>
  return %lost, %wide : tensor<2xbf16>, tensor<2xi32>
}

// -----

// CHECK-LABEL: @undefined_division(
// CHECK-NEXT: ingot.weight {{.*}} dense<[{{.*}}, {{.*}}, -3]>
func.func @undefined_division() -> tensor<3xi64> {
  %a = ingot.weight <type = tensor<3xi64>,
      data = dense<[1, -9223372036854775808, -7]> : tensor<3xi64>>
  %b = ingot.weight <type = tensor<3xi64>, data = dense<[0, -1, 2]> : tensor<3xi64>>
  %y = arith.divsi %a, %b : tensor<3xi64>
  return %y : tensor<3xi64>
}

// -----

// CHECK-LABEL: @splat(
// CHECK-NEXT: arith.constant dense<true> : tensor<2xi1>
// CHECK-NEXT: return
func.func @splat() -> tensor<2xi1> {
  %a = ingot.weight <type = tensor<2xi32>, data = dense<[1, 2]> : tensor<2xi32>>
  %b = ingot.weight <type = tensor<2xi32>, data = dense<[3, -1]> : tensor<2xi32>>
  %y = arith.cmpi ult, %a, %b : tensor<2xi32>
  return %y : tensor<2xi1>
}

// -----

// CHECK-LABEL: @product(
// CHECK-NEXT: ingot.weight {{.*}} dense<{{\[\[}}22, 28], [49, 64]]>
// CHECK-NEXT: return
func.func @product() -> tensor<2x2xi32> {
  %a = ingot.weight <type = tensor<2x3xi32>, data = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>>
  %b = ingot.weight <type = tensor<3x2xi32>,
      data = dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>>
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %y = linalg.matmul ins(%a, %b : tensor<2x3xi32>, tensor<3x2xi32>)
      outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %y : tensor<2x2xi32>
}

// -----

// An index out of range is for the run to report.
// CHECK-LABEL: @gather(
// CHECK: %[[FOLDED:.*]] = ingot.weight {{.*}} dense<[10, 20, 50]>
// CHECK: %[[LEFT:.*]] = linalg.generic
// CHECK: return %[[FOLDED]], %[[LEFT]]
func.func @gather() -> (tensor<3xi32>, tensor<4xi32>) {
  %table = ingot.weight <type = tensor<5xi32>, data = dense<[10, 20, 30, 40, 50]> : tensor<5xi32>>
  %inside = tensor.generate {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    %element = tensor.extract %table[%square] : tensor<5xi32>
    tensor.yield %element : i32
  } : tensor<3xi32>
  %outside = tensor.generate {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    %element = tensor.extract %table[%square] : tensor<5xi32>
    tensor.yield %element : i32
  } : tensor<4xi32>
  return %inside, %outside : tensor<3xi32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @pad_and_concat(
// CHECK-NEXT: ingot.weight {{.*}} dense<{{\[\[}}9, 1, 5], [9, 2, 6], [9, 9, 7]]>
// CHECK-NEXT: return
func.func @pad_and_concat() -> tensor<3x3xi16> {
  %nine = arith.constant 9 : i16
  %a = ingot.weight <type = tensor<2x1xi16>, data = dense<[[1], [2]]> : tensor<2x1xi16>>
  %b = ingot.weight <type = tensor<3x1xi16>, data = dense<[7, 6, 5]> : tensor<3xi16>,
                     offset = 2, strides = [-1, 1]>
  %padded = tensor.pad %a low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : i16
  } : tensor<2x1xi16> to tensor<3x2xi16>
  %y = tensor.concat dim(1) %padded, %b : (tensor<3x2xi16>, tensor<3x1xi16>) -> tensor<3x3xi16>
  return %y : tensor<3x3xi16>
}

// -----

// CHECK-LABEL: @too_large(
// CHECK: linalg.generic
func.func @too_large() -> tensor<1024x1024xi1> {
  %causal = tensor.generate {
  ^bb0(%i: index, %j: index):
    %visible = arith.cmpi sge, %i, %j : index
    tensor.yield %visible : i1
  } : tensor<1024x1024xi1>
  return %causal : tensor<1024x1024xi1>
}

// -----

// CHECK-LABEL: @unknown_op(
// CHECK: math.ctpop
func.func @unknown_op() -> tensor<2xi32> {
  %w = ingot.weight <type = tensor<2xi32>, data = dense<[1, 3]> : tensor<2xi32>>
  %y = math.ctpop %w : tensor<2xi32>
  return %y : tensor<2xi32>
}

// -----

// CHECK-LABEL: @disjoint_views(
// CHECK-DAG: ingot.weight <type = tensor<2x2xi32>, {{.*}} strides = [1, 2]>
// CHECK-DAG: ingot.weight <type = tensor<2xi32>, {{.*}} offset = 5, strides = [-1]>
// CHECK-NEXT: return
func.func @disjoint_views() -> (tensor<2x2xi32>, tensor<2xi32>) {
  %w = ingot.weight <type = tensor<6xi32>, data = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>>
  %a = ingot.view %w offset [0] sizes [2, 2] strides [1, 2] : tensor<6xi32> to tensor<2x2xi32>
  %b = ingot.view %w offset [5] sizes [2] strides [-1] : tensor<6xi32> to tensor<2xi32>
  return %a, %b : tensor<2x2xi32>, tensor<2xi32>
}

// -----

// Either weight would be stored twice.
// CHECK-LABEL: @views_that_stay(
// CHECK-COUNT-2: ingot.view
func.func @views_that_stay() -> (tensor<2x2xi32>, tensor<2x2xi32>, tensor<4xi32>) {
  %row = ingot.weight <type = tensor<2xi32>, data = dense<[1, 2]> : tensor<2xi32>>
  %broadcast = ingot.view %row offset [0] sizes [2, 2] strides [0, 1] : tensor<2xi32> to tensor<2x2xi32>
  %shared = ingot.weight <type = tensor<4xi32>, data = dense<[1, 2, 3, 4]> : tensor<4xi32>>
  %turned = ingot.view %shared offset [0] sizes [2, 2] strides [1, 2] : tensor<4xi32> to tensor<2x2xi32>
  return %broadcast, %turned, %shared : tensor<2x2xi32>, tensor<2x2xi32>, tensor<4xi32>
}

// -----

// The verifier cannot see that this view leaves its source.
// CHECK-LABEL: @view_out_of_range(
// CHECK: linalg.generic
func.func @view_out_of_range() -> tensor<2xf32> {
  %far = arith.constant 1000000 : index
  %w = ingot.weight <type = tensor<2xf32>, data = dense<[1.0, 2.0]> : tensor<2xf32>>
  %v = ingot.view %w offset [%far] sizes [2] strides [1] : tensor<2xf32> to tensor<2xf32>
  %y = arith.negf %v : tensor<2xf32>
  return %y : tensor<2xf32>
}
