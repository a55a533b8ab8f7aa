// RUN: ingot-opt %s --ingot-expand-truncation | FileCheck %s

// CHECK-LABEL: @fraction
// CHECK: math.floor
// CHECK: %[[WHOLE:.*]] = math.copysign %{{.*}}, %arg0
// CHECK: %[[WORD:.*]] = llvm.intr.lrint(%[[WHOLE]]) {{.*}} -> vector<[4]xi32>
// CHECK: arith.trunci %[[WORD]]
func.func @fraction(%x: vector<[4]xf32>) -> vector<[4]xi8> {
  %0 = arith.fptosi %x : vector<[4]xf32> to vector<[4]xi8>
  return %0 : vector<[4]xi8>
}

// CHECK-LABEL: @already_whole
// CHECK: %[[BOUNDED:.*]] = arith.minimumf
// CHECK-NEXT: llvm.intr.lrint(%[[BOUNDED]])
func.func @already_whole(%x: vector<[4]xf32>) -> vector<[4]xi32> {
  %limit = arith.constant dense<127.0> : vector<[4]xf32>
  %0 = math.roundeven %x : vector<[4]xf32>
  %1 = arith.minimumf %0, %limit : vector<[4]xf32>
  %2 = arith.fptosi %1 : vector<[4]xf32> to vector<[4]xi32>
  return %2 : vector<[4]xi32>
}

// CHECK-LABEL: @fixed_vectors_stay
// CHECK-NEXT: arith.fptosi
func.func @fixed_vectors_stay(%x: vector<4xf32>) -> vector<4xi32> {
  %0 = arith.fptosi %x : vector<4xf32> to vector<4xi32>
  return %0 : vector<4xi32>
}
