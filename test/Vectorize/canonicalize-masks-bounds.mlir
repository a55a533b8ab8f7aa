// RUN: ingot-opt %s --ingot-canonicalize-masks -o %t
// RUN: FileCheck %s --implicit-check-not="vector.mask %" < %t
// RUN: cat %t | %execute | FileCheck %s --check-prefix=OUT --match-full-lines

!mask = vector<4xi1>

// CHECK-LABEL: func @divisible(
// CHECK: %[[MASK:.*]] = arith.constant dense<true>
// CHECK-NEXT: vector.print %[[MASK]]
func.func @divisible() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c4 {
    %left = affine.min affine_map<(i) -> (8 - i, 4)>(%i)
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @ragged(
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.print %[[MASK]]
func.func @ragged() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c0 to %c7 step %c4 {
    %left = affine.min affine_map<(i) -> (7 - i, 4)>(%i)
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// The end is a multiple of the step, but the length is not.
// CHECK-LABEL: func @late_start(
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.print %[[MASK]]
func.func @late_start() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c4 {
    %left = affine.min affine_map<(i) -> (8 - i, 4)>(%i)
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @peeled(
// CHECK: %[[MASK:.*]] = arith.constant dense<true>
// CHECK-NEXT: vector.print %[[MASK]]
func.func @peeled(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %rest = arith.remui %n, %c4 : index
  %whole = arith.subi %n, %rest : index
  scf.for %i = %c0 to %whole step %c4 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @peeled_tail(
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.print %[[MASK]]
func.func @peeled_tail(%n: index) {
  %c4 = arith.constant 4 : index
  %rest = arith.remui %n, %c4 : index
  %whole = arith.subi %n, %rest : index
  scf.for %i = %whole to %n step %c4 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @unpeeled(
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.print %[[MASK]]
func.func @unpeeled(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @multiple(
// CHECK: %[[MASK:.*]] = arith.constant dense<true>
// CHECK-NEXT: vector.print %[[MASK]]
func.func @multiple(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %end = arith.muli %n, %c4 : index
  scf.for %i = %c0 to %end step %c4 {
    %rest = arith.subi %end, %i : index
    %left = arith.minsi %rest, %c4 : index
    %mask = vector.create_mask %left : !mask
    vector.print %mask : !mask
  }
  return
}

// CHECK-LABEL: func @constant_sizes(
// CHECK: arith.constant dense<false> : vector<4xi1>
// CHECK: vector.create_mask {{.*}} : vector<[4]xi1>
// CHECK: vector.create_mask {{.*}} : vector<4x5xi1>
func.func @constant_sizes() {
  %c4 = arith.constant 4 : index
  %negative = arith.constant -2 : index
  %empty = vector.create_mask %negative : !mask
  vector.print %empty : !mask
  %scalable = vector.create_mask %c4 : vector<[4]xi1>
  %narrow = vector.create_mask %c4, %c4 : vector<4x5xi1>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  // OUT: ( 1, 1, 1, 1 )
  // OUT-NEXT: ( 1, 1, 1, 1 )
  call @divisible() : () -> ()
  // OUT-NEXT: ( 1, 1, 1, 1 )
  // OUT-NEXT: ( 1, 1, 1, 0 )
  call @ragged() : () -> ()
  // OUT-NEXT: ( 1, 1, 1, 1 )
  // OUT-NEXT: ( 1, 1, 1, 0 )
  call @late_start() : () -> ()
  // OUT-NEXT: ( 1, 1, 1, 1 )
  call @peeled(%c6) : (index) -> ()
  // OUT-NEXT: ( 1, 1, 0, 0 )
  call @peeled_tail(%c6) : (index) -> ()
  // OUT-NEXT: ( 1, 1, 1, 1 )
  // OUT-NEXT: ( 1, 1, 0, 0 )
  call @unpeeled(%c6) : (index) -> ()
  // OUT-NEXT: ( 1, 1, 1, 1 )
  call @multiple(%c1) : (index) -> ()
  // OUT-NEXT: ( 0, 0, 0, 0 )
  call @constant_sizes() : () -> ()
  return
}
