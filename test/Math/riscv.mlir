// RUN: ingot-opt %s --split-input-file --ingot-expand-min-max --ingot-expand-conversions --ingot-carry-bf16-as-i16 | FileCheck %s

module attributes {ingot.target = "riscv64"} {
  // Only a computed value is known to have no negative NaN.
  // CHECK-LABEL: @lower_bounds
  // CHECK: arith.maxsi
  // CHECK: arith.minui
  // CHECK: arith.select %{{.*}}, %{{.*}}, %arg0
  // CHECK: arith.maxnumf
  func.func @lower_bounds(%x: vector<[4]xf32>, %y: vector<[4]xf32>) -> (vector<[4]xf32>, vector<[4]xf32>, vector<[4]xf32>, vector<[4]xf32>) {
    %zero = arith.constant dense<0.0> : vector<[4]xf32>
    %negative = arith.constant dense<-88.0> : vector<[4]xf32>
    %sum = arith.addf %x, %y : vector<[4]xf32>
    %0 = arith.maximumf %sum, %zero : vector<[4]xf32>
    %1 = arith.maximumf %sum, %negative : vector<[4]xf32>
    %2 = arith.maximumf %x, %zero : vector<[4]xf32>
    %3 = arith.maxnumf %x, %y : vector<[4]xf32>
    return %0, %1, %2, %3 : vector<[4]xf32>, vector<[4]xf32>, vector<[4]xf32>, vector<[4]xf32>
  }

  // CHECK-LABEL: @f16_without_instructions
  // CHECK: memref.load %{{.*}}[] : memref<i16>
  // CHECK-NOT: arith.extf
  // CHECK: return
  func.func @f16_without_instructions(%buffer: memref<f16>) -> f32 {
    %0 = memref.load %buffer[] : memref<f16>
    %1 = arith.extf %0 : f16 to f32
    return %1 : f32
  }
}

// -----

// CHECK-LABEL: @f16_with_instructions
// CHECK-NEXT: memref.load %arg0[] : memref<f16>
// CHECK-NEXT: arith.extf
module attributes {ingot.march = "rv64gcv_zfhmin_zvfhmin"} {
  func.func @f16_with_instructions(%buffer: memref<f16>) -> f32 {
    %0 = memref.load %buffer[] : memref<f16>
    %1 = arith.extf %0 : f16 to f32
    return %1 : f32
  }
}
