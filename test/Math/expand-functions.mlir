// RUN: ingot-opt %s --split-input-file --ingot-expand-functions | FileCheck %s \
// RUN:   --implicit-check-not=math.exp --implicit-check-not=math.powf --implicit-check-not=fptosi

// test/Integration/test_math.py checks the values.

// CHECK-LABEL: @nonpositive_exp
// CHECK:         arith.cmpf olt, %arg0
// CHECK-NOT:     arith.cmpf
// CHECK-COUNT-2: math.fma {{.*}} : vector<[4]xf32>
// CHECK:         %[[BITS:.*]] = arith.shli {{.*}} : vector<[4]xi32>
// CHECK-NEXT:    %[[SCALE:.*]] = arith.bitcast %[[BITS]]
// CHECK-COUNT-4: math.fma
// CHECK:         %[[Y:.*]] = math.fma %{{.*}}, %{{.*}}, %[[SCALE]]
// CHECK-NEXT:    return %[[Y]]
func.func @nonpositive_exp(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  %0 = math.exp %x {ingot.nonpositive} : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// -----

// The exponential's own division is the sigmoid's.
// CHECK-LABEL: @sigmoid
// CHECK:         arith.shli
// CHECK-NEXT:    %[[SCALE:.*]] = arith.bitcast
// CHECK-NEXT:    %[[SUM:.*]] = math.fma %[[SCALE]], %{{.*}}, %[[BELOW:.*]] : f32
// CHECK-NEXT:    %[[Y:.*]] = arith.divf %[[BELOW]], %[[SUM]]
// CHECK-NEXT:    return %[[Y]]
func.func @sigmoid(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %0 = math.exp %x : f32
  %1 = arith.addf %one, %0 : f32
  %2 = arith.divf %one, %1 : f32
  return %2 : f32
}

// -----

// CHECK-LABEL: @constant_exponent
// CHECK:      %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[CUBE:.*]] = arith.mulf %[[SQUARE]], %arg0
// CHECK-NEXT: return %[[CUBE]]
func.func @constant_exponent(%x: vector<8xf32>) -> vector<8xf32> {
  %three = arith.constant 3.0 : f32
  %y = vector.broadcast %three : f32 to vector<8xf32>
  %0 = math.powf %x, %y : vector<8xf32>
  return %0 : vector<8xf32>
}

// -----

// CHECK-LABEL: @f32_power_goes_through_f64
// CHECK: math.fma {{.*}} : f64
// CHECK: arith.truncf {{.*}} : f64 to f32
func.func @f32_power_goes_through_f64(%x: f32, %y: f32) -> f32 {
  %0 = math.powf %x, %y : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @remainder_loops_until_every_lane_is_done
// CHECK:      scf.while
// CHECK:      %[[ANY:.*]] = vector.reduction <or>, %{{.*}} : vector<[2]xi1>
// CHECK-NEXT: scf.condition(%[[ANY]])
func.func @remainder_loops_until_every_lane_is_done(%x: vector<[2]xf64>, %y: vector<[2]xf64>)
    -> vector<[2]xf64> {
  %0 = arith.remf %x, %y : vector<[2]xf64>
  return %0 : vector<[2]xf64>
}

// -----

// CHECK-LABEL: @instructions_and_narrow_floats_stay
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: math.log %arg1 : f16
func.func @instructions_and_narrow_floats_stay(%x: f32, %y: f16) -> (f32, f16) {
  %0 = math.sqrt %x : f32
  %1 = math.log %y : f16
  return %0, %1 : f32, f16
}
