// RUN: ingot-opt %s --ingot-prune-results | FileCheck %s

// The status differs between the returns. The last size is the only one that a
// failure gives too.
// CHECK-LABEL: func.func private @sizes(
// CHECK-SAME:  -> (i32, index, index)
// CHECK-NOT:   arith.constant 4 : index
func.func private @sizes(%n: index, %fits: i1) -> (i32, index, index, index, index) {
  %ok = arith.constant 0 : i32
  %c4 = arith.constant 4 : index
  cf.cond_br %fits, ^done, ^failed
^done:
  return %ok, %n, %c4, %n, %n : i32, index, index, index, index
^failed:
  %error = arith.constant 4 : i32
  %none = ub.poison : index
  return %error, %none, %none, %none, %n : i32, index, index, index, index
}

// CHECK-LABEL: func.func @caller(
// CHECK-NEXT:  %[[FOUR:.*]] = arith.constant 4 : index
// CHECK-NEXT:  %[[R:.*]]:3 = call @sizes
// CHECK-NEXT:  return %[[R]]#0, %[[R]]#1, %[[FOUR]], %[[R]]#1, %[[R]]#2
func.func @caller(%n: index, %fits: i1) -> (i32, index, index, index, index) {
  %r:5 = call @sizes(%n, %fits) : (index, i1) -> (i32, index, index, index, index)
  return %r#0, %r#1, %r#2, %r#3, %r#4 : i32, index, index, index, index
}
