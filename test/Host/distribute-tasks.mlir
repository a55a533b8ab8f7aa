// RUN: ingot-opt %s --split-input-file --ingot-distribute-tasks --cse | FileCheck %s

// CHECK-LABEL: func.func private @grid(
// CHECK-SAME: memref<?xindex>, %[[BEGIN:[a-z0-9_]+]]: index, %[[END:[a-z0-9_]+]]: index, %{{[a-z0-9_]+}}: index)
// CHECK: scf.for %[[TASK:.*]] = %[[BEGIN]] to %[[END]] step %c1 {
// CHECK-NEXT: %[[J:.*]] = arith.remui %[[TASK]], %c4
// CHECK-NEXT: %[[I:.*]] = arith.divui %[[TASK]], %c4
// CHECK-NEXT: memref.store %[[I]], %{{.*}}[%[[J]]]
func.func private @grid(%rows: index, %out: memref<?xindex>) {
  scf.forall (%i, %j) in (%rows, 4) {
    memref.store %i, %out[%j] : memref<?xindex>
  } {ingot.cycles = 100 : i64}
  return
}

// CHECK: func.func @main(%[[N:[a-z0-9_]+]]: index
// CHECK: %[[ROWS:.*]] = arith.maxsi %[[N]], %c0
// CHECK: %[[TASKS:.*]] = arith.muli %[[ROWS]], %c4
// CHECK: ingot.dispatch @grid tasks(%[[TASKS]]) {{.*}} {min_parallel = {{[0-9][0-9]+}} : i64}
// CHECK: ingot.dispatch @grid tasks(%c12)
func.func @main(%n: index, %out: memref<?xindex>) -> i32 {
  %ok = arith.constant 0 : i32
  %c3 = arith.constant 3 : index
  ingot.dispatch @grid ins(%n : index) outs(%out : memref<?xindex>)
  ingot.dispatch @grid ins(%c3 : index) outs(%out : memref<?xindex>)
  return %ok : i32
}

// -----

// CHECK-LABEL: func.func private @two_loops(
// CHECK-SAME: memref<?xindex>, %[[BEGIN:[a-z0-9_]+]]: index, %[[END:[a-z0-9_]+]]: index, %{{[a-z0-9_]+}}: index)
// CHECK: %[[FIRST_END:.*]] = arith.minsi %[[END]], %c5
// CHECK: scf.for %{{.*}} = %[[BEGIN]] to %[[FIRST_END]]
// CHECK: %[[SHIFTED:.*]] = arith.subi %[[BEGIN]], %c5
// CHECK: %[[SECOND_BEGIN:.*]] = arith.maxsi %[[SHIFTED]], %c0
// CHECK: %[[SECOND_END:.*]] = arith.subi %[[END]], %c5
// CHECK: scf.for %{{.*}} = %[[SECOND_BEGIN]] to %[[SECOND_END]]
func.func private @two_loops(%a: memref<?xindex>, %b: memref<?xindex>) {
  scf.forall (%i) in (5) {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  scf.forall (%i) in (3) {
    memref.store %i, %b[%i] : memref<?xindex>
  }
  return
}

// The store outside the loop must happen once.
// CHECK-LABEL: func.func private @serial(
// CHECK: scf.forall
func.func private @serial(%a: memref<?xindex>) {
  %c7 = arith.constant 7 : index
  scf.forall (%i) in (5) {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  memref.store %c7, %a[%c7] : memref<?xindex>
  return
}

// CHECK: ingot.dispatch @two_loops tasks(%c8)
// CHECK: ingot.dispatch @serial tasks(%c1)
func.func @main(%a: memref<?xindex>, %b: memref<?xindex>) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @two_loops outs(%a, %b : memref<?xindex>, memref<?xindex>)
  ingot.dispatch @serial outs(%a : memref<?xindex>)
  return %ok : i32
}

// -----

// Each range sets a variable on the stack for itself, and its tasks share it.
// CHECK-LABEL: func.func private @remembers(
// CHECK-SAME: memref<?xindex>, %[[BEGIN:[a-z0-9_]+]]: index, %[[END:[a-z0-9_]+]]: index, %{{[a-z0-9_]+}}: index)
// CHECK: memref.store
// CHECK: scf.for %{{.*}} = %[[BEGIN]] to %[[END]]
func.func private @remembers(%out: memref<?xindex>) {
  %none = arith.constant -1 : index
  %last = memref.alloca() : memref<index>
  memref.store %none, %last[] : memref<index>
  scf.forall (%i) in (5) {
    memref.store %i, %last[] : memref<index>
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}

// CHECK: ingot.dispatch @remembers tasks(%c5)
func.func @main(%out: memref<?xindex>) -> i32 {
  %ok = arith.constant 0 : i32
  ingot.dispatch @remembers outs(%out : memref<?xindex>)
  return %ok : i32
}
