// RUN: ingot-opt %s --ingot-flatten-branches | FileCheck %s

#all = affine_map<(i) -> (i)>

// CHECK-LABEL: @nested(
// CHECK: ^bb0(%[[P:.*]]: i1, %[[Q:.*]]: i1, %[[A:.*]]: index, %{{.*}}: index):
// CHECK: %[[BOTH:.*]] = arith.select %[[P]], %[[Q]], %false
// CHECK: %[[DIVISOR:.*]] = arith.select %[[BOTH]], %[[A]], %c1
// CHECK: %[[QUOTIENT:.*]] = arith.divui %[[A]], %[[DIVISOR]]
// CHECK: %[[INNER:.*]] = arith.select %[[Q]], %[[QUOTIENT]], %[[A]]
// CHECK: %[[OTHERWISE:.*]] = arith.xori %[[P]], %true
// CHECK: %[[AT:.*]] = arith.select %[[OTHERWISE]], %[[A]], %c0
// CHECK: %[[READ:.*]] = tensor.extract %arg2[%[[AT]]]
// CHECK: arith.select %[[P]], %[[INNER]], %[[READ]]
func.func @nested(%p: tensor<4xi1>, %q: tensor<4xi1>, %a: tensor<4xindex>) -> tensor<4xindex> {
  %y = linalg.generic {indexing_maps = [#all, #all, #all, #all], iterator_types = ["parallel"]}
      ins(%p, %q, %a : tensor<4xi1>, tensor<4xi1>, tensor<4xindex>) outs(%a : tensor<4xindex>) {
  ^bb0(%outer: i1, %inner: i1, %n: index, %old: index):
    %r = scf.if %outer -> index {
      %s = scf.if %inner -> index {
        %quotient = arith.divui %n, %n : index
        scf.yield %quotient : index
      } else {
        scf.yield %n : index
      }
      scf.yield %s : index
    } else {
      %read = tensor.extract %a[%n] : tensor<4xindex>
      scf.yield %read : index
    }
    linalg.yield %r : index
  } -> tensor<4xindex>
  return %y : tensor<4xindex>
}

// CHECK-LABEL: @may_be_empty(
// CHECK: scf.if
// CHECK-NEXT: tensor.extract
func.func @may_be_empty(%p: tensor<4xi1>, %table: tensor<?xi1>, %at: index) -> tensor<4xi1> {
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]}
      outs(%p : tensor<4xi1>) {
  ^bb0(%old: i1):
    %r = scf.if %old -> i1 {
      %read = tensor.extract %table[%at] : tensor<?xi1>
      scf.yield %read : i1
    } else {
      scf.yield %old : i1
    }
    linalg.yield %r : i1
  } -> tensor<4xi1>
  return %y : tensor<4xi1>
}
