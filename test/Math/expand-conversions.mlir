// RUN: ingot-opt %s --split-input-file --ingot-expand-conversions | FileCheck %s

// CHECK-LABEL: @from_bf16
// CHECK: arith.bitcast %arg0 : vector<[4]xbf16> to vector<[4]xi16>
// CHECK: arith.shli
// CHECK: arith.extf %{{.*}} : vector<[4]xf32> to vector<[4]xf64>
func.func @from_bf16(%x: vector<[4]xbf16>) -> vector<[4]xf64> {
  %0 = arith.extf %x : vector<[4]xbf16> to vector<[4]xf64>
  return %0 : vector<[4]xf64>
}

// -----

// CHECK-LABEL: @f64_to_f16_rounds_to_odd_first
// CHECK: arith.truncf %arg0 : f64 to f32
// CHECK: arith.ori
// CHECK: arith.truncf %{{.*}} : f32 to f16
func.func @f64_to_f16_rounds_to_odd_first(%x: f64) -> f16 {
  %0 = arith.truncf %x to_nearest_even : f64 to f16
  return %0 : f16
}

// -----

// CHECK-LABEL: @small_integer_is_exact_in_f32
// CHECK-NEXT: arith.sitofp %arg0 : i16 to f32
// CHECK:      arith.bitcast %{{.*}} : i16 to bf16
func.func @small_integer_is_exact_in_f32(%x: i16) -> bf16 {
  %0 = arith.sitofp %x : i16 to bf16
  return %0 : bf16
}

// -----

// CHECK-LABEL: @directed_rounding_stays
// CHECK-NEXT: arith.truncf %arg0 upward : f32 to bf16
func.func @directed_rounding_stays(%x: f32) -> bf16 {
  %0 = arith.truncf %x upward : f32 to bf16
  return %0 : bf16
}
