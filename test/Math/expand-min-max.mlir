// RUN: ingot-opt %s --split-input-file --ingot-expand-min-max | FileCheck %s

// CHECK-LABEL: @constant_on_either_side
// CHECK-NEXT: %[[C:.*]] = arith.constant
// CHECK-NEXT: %[[BELOW:.*]] = arith.cmpf olt, %arg0, %[[C]]
// CHECK-NEXT: %[[MAX:.*]] = arith.select %[[BELOW]], %[[C]], %arg0
// CHECK-NEXT: %[[ABOVE:.*]] = arith.cmpf ogt, %arg0, %[[C]]
// CHECK-NEXT: %[[MIN:.*]] = arith.select %[[ABOVE]], %[[C]], %arg0
// CHECK-NEXT: return %[[MAX]], %[[MIN]]
func.func @constant_on_either_side(%x: f32) -> (f32, f32) {
  %c = arith.constant 6.0 : f32
  %0 = arith.maximumf %c, %x : f32
  %1 = arith.minimumf %x, %c : f32
  return %0, %1 : f32, f32
}

// -----

// CHECK-LABEL: @two_variables
// CHECK-NEXT: %[[BELOW:.*]] = arith.cmpf olt, %arg0, %arg1
// CHECK-NEXT: %[[MAX:.*]] = arith.select %[[BELOW]], %arg1, %arg0
// CHECK-NEXT: %[[IS_NAN:.*]] = arith.cmpf uno, %arg1, %arg1
// CHECK-NEXT: arith.select %[[IS_NAN]], %arg1, %[[MAX]]
func.func @two_variables(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %0 = arith.maximumf %x, %y : vector<8xf32>
  return %0 : vector<8xf32>
}

// -----

// CHECK-LABEL: @nan_constant
// CHECK: %[[NAN:.*]] = arith.constant
// CHECK: arith.cmpf uno, %[[NAN]], %[[NAN]]
func.func @nan_constant(%x: f32) -> f32 {
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.minimumf %x, %nan : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @clamp
// CHECK: arith.cmpf ogt, %arg0, %arg2
// CHECK: arith.cmpf olt, %{{.*}}, %arg1
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %0 = math.clampf %x to [%low, %high] : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @nan_yields
// CHECK-NEXT: %[[BELOW:.*]] = arith.cmpf olt, %arg0, %arg1
// CHECK-NEXT: %[[MAX:.*]] = arith.select %[[BELOW]], %arg1, %arg0
// CHECK-NEXT: %[[IS_NAN:.*]] = arith.cmpf uno, %arg0, %arg0
// CHECK-NEXT: arith.select %[[IS_NAN]], %arg1, %[[MAX]]
func.func @nan_yields(%x: f32, %y: f32) -> f32 {
  %0 = arith.maxnumf %x, %y : f32
  return %0 : f32
}
