// RUN: ingot-opt %s --ingot-pin-splats | FileCheck %s

// The start and the second addend are pinned, but not the addend beside a constant factor.
// CHECK-LABEL: @polynomial
// CHECK: %[[ONE:.*]] = arith.constant dense<1.0
// CHECK: %[[HALF:.*]] = llvm.inline_asm has_side_effects
// CHECK: %[[ADDEND:.*]] = vector.broadcast %[[HALF]]
// CHECK: %[[TWO:.*]] = llvm.inline_asm has_side_effects
// CHECK: %[[START:.*]] = vector.broadcast %[[TWO]]
// CHECK: scf.while (%{{.*}} = %[[START]])
// CHECK:   math.fma %{{.*}}, %{{.*}}, %[[ONE]]
// CHECK:   math.fma %{{.*}}, %{{.*}}, %[[ADDEND]]
func.func @polynomial(%again: i1) -> vector<[8]xf32> {
  %one = arith.constant dense<1.0> : vector<[8]xf32>
  %half = arith.constant dense<0.5> : vector<[8]xf32>
  %two = arith.constant dense<2.0> : vector<[8]xf32>
  %0 = scf.while (%x = %two) : (vector<[8]xf32>) -> vector<[8]xf32> {
    scf.condition(%again) %x : vector<[8]xf32>
  } do {
  ^bb0(%x: vector<[8]xf32>):
    %p = math.fma %x, %two, %one : vector<[8]xf32>
    %q = math.fma %p, %x, %half : vector<[8]xf32>
    scf.yield %q : vector<[8]xf32>
  }
  return %0 : vector<[8]xf32>
}

// Three vectors of eight registers leave one group, through which both addends pass.
// CHECK-LABEL: @no_room
// CHECK-NOT: llvm.inline_asm
// CHECK: %[[MASK:.*]] = vector.create_mask
// CHECK: %[[FIRST:.*]] = arith.select %[[MASK]]
// CHECK: math.fma %{{.*}}, %{{.*}}, %[[FIRST]]
// CHECK: %[[SECOND:.*]] = arith.select %[[MASK]]
// CHECK: math.fma %{{.*}}, %{{.*}}, %[[SECOND]]
func.func @no_room(%n: index, %y: vector<[16]xf32>, %z: vector<[16]xf32>) -> vector<[16]xf32> {
  %half = arith.constant dense<0.5> : vector<[16]xf32>
  %two = arith.constant dense<2.0> : vector<[16]xf32>
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %y) -> vector<[16]xf32> {
    %mask = vector.create_mask %i : vector<[16]xi1>
    %p = math.fma %x, %y, %half : vector<[16]xf32>
    %q = math.fma %p, %z, %two : vector<[16]xf32>
    scf.yield %q : vector<[16]xf32>
  }
  return %0 : vector<[16]xf32>
}

// CHECK-LABEL: @fixed_vectors_stay
// CHECK-NOT: llvm.inline_asm
func.func @fixed_vectors_stay(%i: index, %start: vector<8xf32>) -> vector<8xf32> {
  %half = arith.constant dense<0.5> : vector<8xf32>
  %0 = scf.for %j = %i to %i step %i iter_args(%x = %start) -> vector<8xf32> {
    %p = math.fma %x, %x, %half : vector<8xf32>
    scf.yield %p : vector<8xf32>
  }
  return %0 : vector<8xf32>
}
