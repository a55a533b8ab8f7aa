// RUN: ingot-opt %s --split-input-file --ingot-merge-duplicates | FileCheck %s

// Bodies are compared with what they capture.
// CHECK-LABEL: @bodies
// CHECK:       %[[A:.*]] = linalg.map { math.exp }
// CHECK:       %[[B:.*]] = linalg.map { math.log }
// CHECK:       %[[C:.*]] = tensor.generate
// CHECK:       %[[D:.*]] = tensor.generate
// CHECK-NOT:   tensor.generate
// CHECK:       return %[[A]], %[[B]], %[[A]], %[[C]], %[[D]], %[[C]]
!t = tensor<4xf32>
func.func @bodies(%x: !t, %p: f32, %q: f32) -> (!t, !t, !t, !t, !t, !t) {
  %a = linalg.map { math.exp } ins(%x : !t) outs(%x : !t)
  %b = linalg.map { math.log } ins(%x : !t) outs(%x : !t)
  %a2 = linalg.map { math.exp } ins(%x : !t) outs(%x : !t)
  %c = tensor.generate { ^bb0(%i: index): tensor.yield %p : f32 } : !t
  %d = tensor.generate { ^bb0(%i: index): tensor.yield %q : f32 } : !t
  %c2 = tensor.generate { ^bb0(%i: index): tensor.yield %p : f32 } : !t
  return %a, %b, %a2, %c, %d, %c2 : !t, !t, !t, !t, !t, !t
}

// -----

// What a branch computes or asserts does not hold after it.
// CHECK-LABEL: @scopes
// CHECK-SAME:  (%[[N:.*]]: index, %[[P:.*]]: i1, %[[Q:.*]]: i1)
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi
// CHECK-NEXT:  cf.assert %[[P]], "first"
// CHECK-NEXT:  scf.if
// CHECK-NEXT:    cf.assert %[[Q]], "inside"
// CHECK-NEXT:    arith.muli %[[SUM]], %[[N]]
// CHECK:       cf.assert %[[Q]], "after"
// CHECK-NEXT:  arith.muli %[[SUM]], %[[N]]
func.func @scopes(%n: index, %p: i1, %q: i1) -> (index, index) {
  %sum = arith.addi %n, %n : index
  %dead = arith.subi %sum, %n : index
  %also_dead = arith.subi %dead, %n : index
  cf.assert %p, "first"
  %r = scf.if %p -> index {
    cf.assert %p, "again"
    cf.assert %q, "inside"
    %same = arith.addi %n, %n : index
    %product = arith.muli %same, %n : index
    scf.yield %product : index
  } else {
    scf.yield %n : index
  }
  cf.assert %q, "after"
  %product = arith.muli %sum, %n : index
  return %r, %product : index, index
}

// -----

// CHECK-LABEL:   @effects
// CHECK-COUNT-2: memref.alloc
// CHECK-COUNT-2: memref.load
func.func @effects(%x: f32) -> (f32, f32, memref<f32>) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %before = memref.load %a[] : memref<f32>
  memref.store %x, %a[] : memref<f32>
  %after = memref.load %a[] : memref<f32>
  return %before, %after, %b : f32, f32, memref<f32>
}
