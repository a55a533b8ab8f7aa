// RUN: ingot-opt %s --split-input-file --ingot-bufferize-host --cse | FileCheck %s

// Two dispatches share one `tensor.empty`, and the second is returned reshaped.
// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[X:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "input"}
// CHECK-SAME: %[[Y:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "output"}
// CHECK-SAME: %[[Z:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "output"}
// CHECK: %[[T:.*]] = memref.alloc() : memref<8xf32>
// CHECK-NEXT: ingot.dispatch @k ins(%[[X]] : memref<8xf32>) outs(%[[T]] :
// CHECK-NEXT: ingot.dispatch @k ins(%[[T]] : memref<8xf32>) outs(%[[Y]] :
// CHECK-NEXT: memref.copy %[[Y]], %[[Z]]
// CHECK-NEXT: return
#x = #ingot.port<name = "x", type = tensor<8xf32>>
#y = #ingot.port<name = "y", type = tensor<2x4xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#y, #x], dimensions = []>} {
  func.func private @k(memref<?xf32>, memref<?xf32>)
  func.func @main(%x: tensor<8xf32>) -> (tensor<2x4xf32>, tensor<8xf32>) {
    %empty = tensor.empty() : tensor<8xf32>
    %a = ingot.dispatch @k ins(%x : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
    %b = ingot.dispatch @k ins(%a : tensor<8xf32>) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
    %y = ingot.view %b offset [0] sizes [2, 4] strides [4, 1] : tensor<8xf32> to tensor<2x4xf32>
    return %y, %b : tensor<2x4xf32>, tensor<8xf32>
  }
}

// -----

// Equal weights are stored once, in the order of use, and an unused one not at all.
// CHECK-LABEL: ingot.weights = [#ingot.weight<type = tensor<17xf32>
// CHECK-SAME: #ingot.weight<type = tensor<2xf32>, data = dense<1.{{0+}}e+00> : tensor<2xf32>>]
// CHECK: %[[LONG:.*]] = memref.view %[[ALL:.*]][%c0][] : memref<?xi8> to memref<17xf32>
// CHECK: %[[SHORT:.*]] = memref.view %[[ALL]][%c128][] : memref<?xi8> to memref<2xf32>
// CHECK: ins(%[[LONG]], %[[SHORT]], %[[SHORT]] :
#y = #ingot.port<name = "y", type = tensor<2xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [#y], dimensions = []>} {
  func.func private @k(memref<?xf32>, memref<?xf32>, memref<?xf32>, memref<?xf32>)
  func.func @main() -> tensor<2xf32> {
    %unused = ingot.weight <type = tensor<3xf32>, data = dense<3.0> : tensor<3xf32>>
    %short = ingot.weight <type = tensor<2xf32>, data = dense<1.0> : tensor<2xf32>>
    %same = ingot.weight <type = tensor<2xf32>, data = dense<1.0> : tensor<2xf32>>
    %long = ingot.weight <type = tensor<17xf32>, data = dense<2.0> : tensor<17xf32>>
    %empty = tensor.empty() : tensor<2xf32>
    %y = ingot.dispatch @k ins(%long, %short, %same : tensor<17xf32>, tensor<2xf32>, tensor<2xf32>)
        outs(%empty : tensor<2xf32>) -> tensor<2xf32>
    return %y : tensor<2xf32>
  }
}

// -----

// An assertion on sizes moves to the checks, with the bounds and a guard for the division.
// CHECK-LABEL: func.func @main(%arg0: index
// CHECK-NOT: cf.assert
// CHECK: func.func @main.shapes(%[[N:[a-z0-9_]+]]: index {ingot.role = "dimension"}) -> (i32, index)
// CHECK: arith.cmpi sge, %[[N]], %c2
// CHECK: arith.cmpi sle, %[[N]], %c100
// CHECK: cf.assert %{{.*}}, "not seven" {ingot.status = 5 : i32}
// CHECK: cf.assert %{{.*}}, "a size divides by zero" {ingot.status = 4 : i32}
// CHECK-NEXT: %[[SIZE:.*]] = arith.divsi %c7, %[[N]]
// CHECK: return %c0_i32, %[[SIZE]]
#x = #ingot.port<name = "x", type = tensor<?xf32>, dimensions = [0]>
#y = #ingot.port<name = "y", type = tensor<?xf32>>
#n = #ingot.dimension<name = "n", low = 2, high = 100>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#y], dimensions = [#n]>} {
  func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %n = tensor.dim %x, %c0 : tensor<?xf32>
    %other = arith.cmpi ne, %n, %c7 : index
    cf.assert %other, "not seven"
    %size = arith.divsi %c7, %n : index
    %y = tensor.empty(%size) : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

// -----

// A loop that swaps its tensors saves them before it overwrites either.
// CHECK-LABEL: module attributes
// CHECK: func.func @main(
// CHECK-SAME: %[[X:[a-z0-9_]+]]: memref<4xf32> {{.*}}, %[[Y:[a-z0-9_]+]]: memref<4xf32> {{.*}}, %[[A:[a-z0-9_]+]]: memref<4xf32>
// CHECK: %[[B:.*]] = memref.alloc()
// CHECK-NEXT: memref.copy %[[X]], %[[A]]
// CHECK-NEXT: memref.copy %[[Y]], %[[B]]
// CHECK-NEXT: scf.for
// CHECK-NEXT: %[[OLD_B:.*]] = memref.alloc()
// CHECK-NEXT: memref.copy %[[B]], %[[OLD_B]]
// CHECK-NEXT: %[[OLD_A:.*]] = memref.alloc()
// CHECK-NEXT: memref.copy %[[A]], %[[OLD_A]]
// CHECK-NEXT: memref.copy %[[OLD_B]], %[[A]]
// CHECK-NEXT: memref.copy %[[OLD_A]], %[[B]]
#x = #ingot.port<name = "x", type = tensor<4xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x, #x], outputs = [#x], dimensions = []>} {
  func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x, %b = %y) -> (tensor<4xf32>, tensor<4xf32>) {
      scf.yield %b, %a : tensor<4xf32>, tensor<4xf32>
    }
    return %r#0 : tensor<4xf32>
  }
}

// -----

// A size from data is checked in its place, and its output is returned.
// CHECK-LABEL: ingot.allocated_outputs = array<i64: 0>
// CHECK: %[[N:.*]] = memref.load
// CHECK: cf.assert %{{.*}}, "a size is too small"
// CHECK: %[[Y:.*]] = memref.alloc(%[[N]])
// CHECK: return %c0_i32, %[[Y]], %[[N]]
// CHECK: func.func @main.shapes
// CHECK: return %c0_i32, %c-1
#x = #ingot.port<name = "x", type = tensor<index>>
#y = #ingot.port<name = "y", type = tensor<?xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#y], dimensions = []>} {
  func.func @main(%x: tensor<index>) -> tensor<?xf32> {
    %n = tensor.extract %x[] : tensor<index>
    %y = tensor.empty(%n) : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}

// -----

// Branches of different sizes pass on their buffers.
// CHECK-LABEL: ingot.allocated_outputs
// CHECK: %[[Y:.*]]:2 = scf.if %{{.*}} -> (memref<?xf32>, index)
// CHECK-NEXT: scf.yield %arg3, %arg0
// CHECK: scf.yield %arg4, %arg1
// CHECK: return %c0_i32, %[[Y]]#0, %[[Y]]#1
#c = #ingot.port<name = "c", type = tensor<i1>>
#a = #ingot.port<name = "a", type = tensor<?xf32>, dimensions = [0]>
#b = #ingot.port<name = "b", type = tensor<?xf32>, dimensions = [1]>
module attributes {ingot.interface = #ingot.interface<inputs = [#c, #a, #b], outputs = [#a],
    dimensions = [#ingot.dimension<name = "m">, #ingot.dimension<name = "n">]>} {
  func.func @main(%c: tensor<i1>, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
    %first = tensor.extract %c[] : tensor<i1>
    %y = scf.if %first -> tensor<?xf32> {
      scf.yield %a : tensor<?xf32>
    } else {
      scf.yield %b : tensor<?xf32>
    }
    return %y : tensor<?xf32>
  }
}

// -----

// A dispatch in a branch writes straight to the branch's result.
// CHECK-LABEL: module attributes
// CHECK: %[[Y:[a-z0-9_]+]]: memref<4xf32> {ingot.role = "output"}
// CHECK-NOT: memref.alloc
// CHECK: ingot.dispatch @k outs(%[[Y]] :
// CHECK-NEXT: } else {
// CHECK-NEXT: ingot.dispatch @k outs(%[[Y]] :
// CHECK-NOT: memref.copy
#c = #ingot.port<name = "c", type = tensor<i1>>
#y = #ingot.port<name = "y", type = tensor<4xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#c], outputs = [#y], dimensions = []>} {
  func.func private @k(memref<?xf32>)
  func.func @main(%c: tensor<i1>) -> tensor<4xf32> {
    %first = tensor.extract %c[] : tensor<i1>
    %empty = tensor.empty() : tensor<4xf32>
    %y = scf.if %first -> tensor<4xf32> {
      %a = ingot.dispatch @k outs(%empty : tensor<4xf32>) -> tensor<4xf32>
      scf.yield %a : tensor<4xf32>
    } else {
      %b = ingot.dispatch @k outs(%empty : tensor<4xf32>) -> tensor<4xf32>
      scf.yield %b : tensor<4xf32>
    }
    return %y : tensor<4xf32>
  }
}

// -----

// A destination that the loop carries is updated where it is.
// CHECK-LABEL: func.func private @update(
// CHECK-NEXT: func.func @main(
// CHECK-SAME: %[[X:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "input"}
// CHECK-SAME: %[[Y:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "output"}
// CHECK: memref.copy %[[X]], %[[Y]]
// CHECK-NEXT: scf.for
// CHECK-NEXT: ingot.dispatch @update ins(%{{.*}} : index) outs(%[[Y]] :
// CHECK-NEXT: }
#x = #ingot.port<name = "x", type = tensor<8xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [#x], outputs = [#x], dimensions = []>} {
  func.func private @update(index, memref<?xf32>)
  func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %y = scf.for %i = %c1 to %c8 step %c1 iter_args(%a = %x) -> tensor<8xf32> {
      %next = ingot.dispatch @update ins(%i : index) outs(%a : tensor<8xf32>) -> tensor<8xf32>
      scf.yield %next : tensor<8xf32>
    }
    return %y : tensor<8xf32>
  }
}

// -----

// What a dispatch gave is updated in its buffer, which may be an output's, unless it is read later.
// CHECK-LABEL: func.func private @columns(
// CHECK-NEXT: func.func @main(
// CHECK-SAME: %[[Y:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "output"}
// CHECK-SAME: %[[Z:[a-z0-9_]+]]: memref<8xf32> {ingot.role = "output"}
// CHECK: ingot.dispatch @columns outs(%[[Z]] :
// CHECK-NEXT: memref.copy %[[Z]], %[[Y]]
// CHECK-NEXT: ingot.dispatch @columns outs(%[[Y]] :
// CHECK-NEXT: ingot.dispatch @columns outs(%[[Z]] :
// CHECK-NEXT: return
#y = #ingot.port<name = "y", type = tensor<8xf32>>
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [#y, #y], dimensions = []>} {
  func.func private @columns(memref<?xf32>)
  func.func @main() -> (tensor<8xf32>, tensor<8xf32>) {
    %empty = tensor.empty() : tensor<8xf32>
    %a = ingot.dispatch @columns outs(%empty : tensor<8xf32>) -> tensor<8xf32>
    %y = ingot.dispatch @columns outs(%a : tensor<8xf32>) -> tensor<8xf32>
    %z = ingot.dispatch @columns outs(%a : tensor<8xf32>) -> tensor<8xf32>
    return %y, %z : tensor<8xf32>, tensor<8xf32>
  }
}
