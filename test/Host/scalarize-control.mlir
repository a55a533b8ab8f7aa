// RUN: ingot-opt %s --ingot-scalarize-control --canonicalize --split-input-file | FileCheck %s

// CHECK-LABEL: @counter
// CHECK:      scf.while (%[[I:.+]] = %{{.+}}) : (i32) -> i32
// CHECK-NEXT:   %[[LESS:.+]] = arith.cmpi slt, %[[I]], %arg0
// CHECK-NEXT:   scf.condition(%[[LESS]]) %[[I]]
// CHECK:      ^bb0(%[[J:.+]]: i32)
// CHECK-NEXT:   %[[NEXT:.+]] = arith.addi %[[J]], %[[J]]
// CHECK-NEXT:   scf.yield %[[NEXT]]
// CHECK:      linalg.generic
#same = affine_map<() -> ()>
func.func @counter(%limit: i32, %first: i32) -> tensor<i32> {
  %start = tensor.from_elements %first : tensor<i32>
  %last = scf.while (%i = %start) : (tensor<i32>) -> tensor<i32> {
    %empty = tensor.empty() : tensor<i1>
    %less = linalg.generic {indexing_maps = [#same, #same], iterator_types = []}
        ins(%i : tensor<i32>) outs(%empty : tensor<i1>) {
    ^bb0(%in: i32, %out: i1):
      %flag = arith.cmpi slt, %in, %limit : i32
      linalg.yield %flag : i1
    } -> tensor<i1>
    %again = tensor.extract %less[] : tensor<i1>
    scf.condition(%again) %i : tensor<i32>
  } do {
  ^bb0(%i: tensor<i32>):
    %next = linalg.add ins(%i, %i : tensor<i32>, tensor<i32>) outs(%i : tensor<i32>) -> tensor<i32>
    scf.yield %next : tensor<i32>
  }
  return %last : tensor<i32>
}

// -----

// The product of a shape's last two sizes.
// CHECK-LABEL: @reduction
// CHECK-NEXT: %[[PRODUCT:.+]] = arith.muli %arg2, %arg1
// CHECK-NEXT: return %[[PRODUCT]]
func.func @reduction(%a: i64, %b: i64, %c: i64) -> i64 {
  %one = arith.constant 1 : i64
  %shape = tensor.from_elements %a, %b, %c : tensor<3xi64>
  %tail = ingot.view %shape offset [1] sizes [2] strides [1] : tensor<3xi64> to tensor<2xi64>
  %init = tensor.from_elements %one : tensor<i64>
  %product = linalg.reduce ins(%tail : tensor<2xi64>) outs(%init : tensor<i64>) dimensions = [0]
      (%in: i64, %out: i64) {
    %next = arith.muli %in, %out : i64
    linalg.yield %next : i64
  }
  %read = tensor.extract %product[] : tensor<i64>
  return %read : i64
}

// -----

// What follows from an input stays a tensor.
// CHECK-LABEL: @data
// CHECK-NEXT: linalg.add
// CHECK-NEXT: tensor.extract
func.func @data(%x: tensor<i32>) -> i32 {
  %twice = linalg.add ins(%x, %x : tensor<i32>, tensor<i32>) outs(%x : tensor<i32>) -> tensor<i32>
  %read = tensor.extract %twice[] : tensor<i32>
  return %read : i32
}
