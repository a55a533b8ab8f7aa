// RUN: ingot-opt %s --ingot-split-concats=max-inputs=2 | FileCheck %s

// CHECK-LABEL: @tree
// CHECK-SAME:  (%[[A:[^:]*]]: {{[^%]*}}%[[B:[^:]*]]: {{[^%]*}}%[[C:[^:]*]]:
// CHECK-NEXT:  %[[AB:.*]] = tensor.concat dim(1) %[[A]], %[[B]] : {{.*}} -> tensor<?x3xf32>
// CHECK-NEXT:  %[[CA:.*]] = tensor.concat dim(1) %[[C]], %[[A]] : {{.*}} -> tensor<?x4xf32>
// CHECK-NEXT:  %[[FOUR:.*]] = tensor.concat dim(1) %[[AB]], %[[CA]]
// CHECK-NEXT:  %[[ALL:.*]] = tensor.concat dim(1) %[[FOUR]], %[[B]] : {{.*}} -> tensor<?x9xf32>
// CHECK-NEXT:  return %[[ALL]]
!a = tensor<?x1xf32>
!b = tensor<?x2xf32>
!c = tensor<?x3xf32>
func.func @tree(%a: !a, %b: !b, %c: !c) -> tensor<?x9xf32> {
  %0 = tensor.concat dim(1) %a, %b, %c, %a, %b : (!a, !b, !c, !a, !b) -> tensor<?x9xf32>
  return %0 : tensor<?x9xf32>
}
