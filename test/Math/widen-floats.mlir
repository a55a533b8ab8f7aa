// RUN: ingot-opt %s --split-input-file --ingot-widen-floats | FileCheck %s

// CHECK-LABEL: @each_op_rounds
// CHECK:      %[[X:.*]] = arith.extf %arg0 : vector<[4]xf16> to vector<[4]xf32>
// CHECK-NEXT: %[[EXP:.*]] = math.exp %[[X]] {ingot.nonpositive} : vector<[4]xf32>
// CHECK-NEXT: %[[ROUNDED:.*]] = arith.truncf %[[EXP]] : vector<[4]xf32> to vector<[4]xf16>
// CHECK-NEXT: arith.extf %[[ROUNDED]]
// CHECK:      %[[FMA:.*]] = vector.fma {{.*}} : vector<[4]xf32>
// CHECK-NEXT: %[[Y:.*]] = arith.truncf %[[FMA]]
// CHECK-NEXT: return %[[Y]]
func.func @each_op_rounds(%x: vector<[4]xf16>) -> vector<[4]xf16> {
  %0 = math.exp %x {ingot.nonpositive} : vector<[4]xf16>
  %1 = vector.fma %0, %x, %x : vector<[4]xf16>
  return %1 : vector<[4]xf16>
}

// -----

// CHECK-LABEL: @other_types_stay
// CHECK:     arith.cmpf olt, {{.*}} : f32
// CHECK:     math.fpowi %{{.*}}, %arg1 : f32, i32
// CHECK:     arith.select {{.*}} : bf16
// CHECK:     %[[N:.*]] = arith.fptosi %{{.*}} : f32 to i8
// CHECK-NEXT: return %[[N]]
func.func @other_types_stay(%x: bf16, %n: i32) -> i8 {
  %0 = arith.cmpf olt, %x, %x : bf16
  %1 = math.fpowi %x, %n : bf16, i32
  %2 = arith.select %0, %1, %x : bf16
  %3 = arith.fptosi %2 : bf16 to i8
  return %3 : i8
}

// -----

// CHECK-LABEL: @normal_keeps_the_limit_of_f16
// CHECK: arith.constant 6.10351563E-5 : f32
func.func @normal_keeps_the_limit_of_f16(%x: f16) -> i1 {
  %0 = math.isnormal %x : f16
  return %0 : i1
}
