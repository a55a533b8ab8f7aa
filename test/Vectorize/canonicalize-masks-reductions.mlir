// RUN: ingot-opt %s --ingot-canonicalize-masks -o %t
// RUN: FileCheck %s --implicit-check-not="vector.mask %" < %t
// RUN: cat %t | %execute | FileCheck %s --check-prefix=OUT --match-full-lines

!vec = vector<4xf32>
!mask = vector<4xi1>
!ints = vector<4xi32>

// CHECK-LABEL: func @floats(
func.func @floats(%mask: !mask, %v: !vec) {
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<-0.000000e+00>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <add>, %[[TERMS]]
  %add = vector.mask %mask { vector.reduction <add>, %v : !vec into f32 } : !mask -> f32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<1.000000e+00>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <mul>, %[[TERMS]]
  %mul = vector.mask %mask { vector.reduction <mul>, %v : !vec into f32 } : !mask -> f32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0xFF800000>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <maximumf>, %[[TERMS]]
  %maximumf = vector.mask %mask { vector.reduction <maximumf>, %v : !vec into f32 } : !mask -> f32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0x7F800000>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <minimumf>, %[[TERMS]]
  %minimumf = vector.mask %mask { vector.reduction <minimumf>, %v : !vec into f32 } : !mask -> f32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0x7FC00000>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <maxnumf>, %[[TERMS]]
  %maxnumf = vector.mask %mask { vector.reduction <maxnumf>, %v : !vec into f32 } : !mask -> f32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0x7FC00000>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <minnumf>, %[[TERMS]]
  %minnumf = vector.mask %mask { vector.reduction <minnumf>, %v : !vec into f32 } : !mask -> f32
  %all = vector.from_elements %add, %mul, %maximumf, %minimumf, %maxnumf, %minnumf : vector<6xf32>
  vector.print %all : vector<6xf32>
  return
}

// CHECK-LABEL: func @integers(
func.func @integers(%mask: !mask, %v: !ints) {
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <add>, %[[TERMS]]
  %add = vector.mask %mask { vector.reduction <add>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<1>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <mul>, %[[TERMS]]
  %mul = vector.mask %mask { vector.reduction <mul>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<-1>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <and>, %[[TERMS]]
  %and = vector.mask %mask { vector.reduction <and>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <or>, %[[TERMS]]
  %or = vector.mask %mask { vector.reduction <or>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <xor>, %[[TERMS]]
  %xor = vector.mask %mask { vector.reduction <xor>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<-1>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <minui>, %[[TERMS]]
  %minui = vector.mask %mask { vector.reduction <minui>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<0>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <maxui>, %[[TERMS]]
  %maxui = vector.mask %mask { vector.reduction <maxui>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<2147483647>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <minsi>, %[[TERMS]]
  %minsi = vector.mask %mask { vector.reduction <minsi>, %v : !ints into i32 } : !mask -> i32
  // CHECK: %[[IDENTITY:.*]] = arith.constant dense<-2147483648>
  // CHECK-NEXT: %[[TERMS:.*]] = arith.select %arg0, %arg1, %[[IDENTITY]]
  // CHECK-NEXT: vector.reduction <maxsi>, %[[TERMS]]
  %maxsi = vector.mask %mask { vector.reduction <maxsi>, %v : !ints into i32 } : !mask -> i32
  %all = vector.from_elements %add, %mul, %and, %or, %xor, %minui, %maxui, %minsi, %maxsi : vector<9xi32>
  vector.print %all : vector<9xi32>
  return
}

// CHECK-LABEL: func @fast_math(
// CHECK: arith.constant dense<0xFF800000>
// CHECK: arith.constant dense<3.40282347E+38>
func.func @fast_math(%mask: !mask, %v: !vec) {
  %max = vector.mask %mask { vector.reduction <maxnumf>, %v fastmath<nnan> : !vec into f32 } : !mask -> f32
  %min = vector.mask %mask { vector.reduction <minnumf>, %v fastmath<nnan,ninf> : !vec into f32 } : !mask -> f32
  vector.print %max : f32
  vector.print %min : f32
  return
}

// CHECK-LABEL: func @rows(
// CHECK: %[[IDENTITY:.*]] = arith.constant dense<0xFF800000> : vector<2x2xf32>
// CHECK-NEXT: %[[TERMS:.*]] = arith.select %{{.*}}, %{{.*}}, %[[IDENTITY]]
// CHECK-NEXT: vector.multi_reduction <maximumf>, %[[TERMS]]
func.func @rows(%flatMask: !mask, %flat: !vec) {
  %mask = vector.shape_cast %flatMask : !mask to vector<2x2xi1>
  %v = vector.shape_cast %flat : !vec to vector<2x2xf32>
  %acc = arith.constant dense<-50.0> : vector<2xf32>
  %max = vector.mask %mask {
    vector.multi_reduction <maximumf>, %v, %acc [1] : vector<2x2xf32> to vector<2xf32>
  } : vector<2x2xi1> -> vector<2xf32>
  vector.print %max : vector<2xf32>
  return
}

#lanes = affine_map<(k) -> (k)>
#dot = {indexing_maps = [#lanes, #lanes, affine_map<(k) -> ()>], iterator_types = ["reduction"]}

// CHECK-LABEL: func @uniform(
// CHECK-COUNT-2: vector.constant_mask
// CHECK-NEXT: %[[LOWEST:.*]] = arith.constant 0xFF800000 : f32
// CHECK-NEXT: %[[SUM:.*]] = vector.reduction <add>, %arg0, %arg1
// CHECK-NEXT: %[[DOT:.*]] = vector.contract
// CHECK-NEXT: vector.from_elements %[[LOWEST]], %arg1, %[[SUM]], %[[DOT]]
func.func @uniform(%v: !vec, %acc: f32) {
  %none = vector.constant_mask [0] : !mask
  %all = vector.constant_mask [4] : !mask
  %a = vector.mask %none { vector.reduction <maximumf>, %v : !vec into f32 } : !mask -> f32
  %same = vector.mask %none { vector.reduction <add>, %v, %acc : !vec into f32 } : !mask -> f32
  %b = vector.mask %none { vector.contract #dot %v, %v, %same : !vec, !vec into f32 } : !mask -> f32
  %c = vector.mask %all { vector.reduction <add>, %v, %acc : !vec into f32 } : !mask -> f32
  %d = vector.mask %all { vector.contract #dot %v, %v, %acc : !vec, !vec into f32 } : !mask -> f32
  %results = vector.from_elements %a, %b, %c, %d : !vec
  vector.print %results : !vec
  return
}

func.func @main() {
  %mask = vector.constant_mask [3] : !mask
  %v = arith.constant dense<[-5.0, -3.0, -7.0, 9.0]> : !vec
  // OUT: ( -15, -105, -3, -7, -3, -7 )
  call @floats(%mask, %v) : (!mask, !vec) -> ()
  // OUT-NEXT: ( inf, inf, inf, inf, inf, inf )
  %huge = arith.constant dense<[0x7F800000, 0x7F800000, 0x7F800000, 0.0]> : !vec
  call @floats(%mask, %huge) : (!mask, !vec) -> ()
  // OUT-NEXT: ( 28, 462, 2, 15, 6, 3, 14, 3, 14 )
  // OUT-NEXT: ( -15, -105, -7, -1, -1, -7, -3, -7, -3 )
  %positive = arith.constant dense<[3, 11, 14, 16]> : !ints
  %negative = arith.constant dense<[-5, -3, -7, 9]> : !ints
  call @integers(%mask, %positive) : (!mask, !ints) -> ()
  call @integers(%mask, %negative) : (!mask, !ints) -> ()
  // OUT-NEXT: -3
  // OUT-NEXT: -7
  call @fast_math(%mask, %v) : (!mask, !vec) -> ()
  // OUT-NEXT: ( -3, -7 )
  call @rows(%mask, %v) : (!mask, !vec) -> ()
  // OUT-NEXT: ( -inf, 100, 94, 264 )
  %acc = arith.constant 100.0 : f32
  call @uniform(%v, %acc) : (!vec, f32) -> ()
  return
}
