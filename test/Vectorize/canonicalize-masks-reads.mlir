// RUN: ingot-opt %s --ingot-canonicalize-masks -o %t
// RUN: FileCheck %s --implicit-check-not="vector.mask %" < %t
// RUN: cat %t | %execute | FileCheck %s --check-prefix=OUT --match-full-lines

!vec = vector<4xf32>
!mask = vector<4xi1>
!buf = memref<4xf32>
!ten = tensor<4xf32>
!idx = vector<4xi32>

// CHECK-LABEL: func @pass_through(
// CHECK-NEXT: %[[READ:.*]] = vector.transfer_read %arg0[%arg1], %arg4, %arg2 :
// CHECK-NEXT: arith.select %arg2, %[[READ]], %arg3
// CHECK: arith.select %arg2, %arg3, %{{.*}}
func.func @pass_through(%m: !buf, %i: index, %mask: !mask, %v: !vec, %pad: f32) {
  %a = vector.mask %mask, %v { vector.transfer_read %m[%i], %pad : !buf, !vec } : !mask -> !vec
  vector.print %a : !vec
  %zeros = arith.constant dense<0.0> : !vec
  %b = vector.mask %mask, %zeros { vector.yield %v : !vec } : !mask -> !vec
  vector.print %b : !vec
  return
}

// CHECK-LABEL: func @permuted_pass_through(
// CHECK: %[[WIDE:.*]] = vector.broadcast %arg2 : vector<4xi1> to vector<2x4xi1>
// CHECK-NEXT: %[[LANES:.*]] = vector.transpose %[[WIDE]], [1, 0]
// CHECK-NEXT: arith.select %[[LANES]]
func.func @permuted_pass_through(%m: !buf, %i: index, %mask: !mask, %pad: f32) {
  %nines = arith.constant dense<9.0> : vector<4x2xf32>
  %a = vector.mask %mask, %nines {
    vector.transfer_read %m[%i], %pad {in_bounds = [true, true], permutation_map = affine_map<(i) -> (i, 0)>} : !buf, vector<4x2xf32>
  } : !mask -> vector<4x2xf32>
  %flat = vector.shape_cast %a : vector<4x2xf32> to vector<8xf32>
  vector.print %flat : vector<8xf32>
  return
}

// CHECK-LABEL: func @own_mask(
// CHECK: %[[BOTH:.*]] = arith.andi %arg2, %[[OWN:.*]] :
// CHECK-NEXT: vector.gather {{.*}}, %[[BOTH]], %arg3 :
// CHECK: vector.gather {{.*}}, %[[OWN]], %arg3 :
// CHECK: %[[BOTH:.*]] = arith.andi %arg2, %[[OWN]]
// CHECK-NEXT: vector.transfer_read {{.*}}, %[[BOTH]] :
func.func @own_mask(%m: !buf, %i: index, %mask: !mask, %v: !vec, %pad: f32) {
  %at = arith.constant dense<[3, 2, 1, 0]> : !idx
  %own = arith.constant dense<[true, false, true, true]> : !mask
  %all = vector.constant_mask [4] : !mask
  %a = vector.mask %mask { vector.gather %m[%i][%at], %own, %v : !buf, !idx, !mask, !vec into !vec } : !mask -> !vec
  vector.print %a : !vec
  %b = vector.mask %all { vector.gather %m[%i][%at], %own, %v : !buf, !idx, !mask, !vec into !vec } : !mask -> !vec
  vector.print %b : !vec
  %c = vector.mask %mask { vector.transfer_read %m[%i], %pad, %own : !buf, !vec } : !mask -> !vec
  vector.print %c : !vec
  return
}

// CHECK-LABEL: func @forwards(
// CHECK-NEXT: vector.maskedstore
// CHECK-NEXT: %[[WHOLE:.*]] = vector.load
// CHECK-NEXT: %[[NEGATED:.*]] = arith.negf
// CHECK-NEXT: arith.select %arg2, %arg3, %[[NEGATED]]
// CHECK-NEXT: vector.print
// CHECK-NEXT: vector.transfer_write %[[NEGATED]]
// CHECK-NEXT: %[[PADDING:.*]] = vector.broadcast %arg4
// CHECK-NEXT: arith.select %arg2, %[[NEGATED]], %[[PADDING]]
// CHECK-NEXT: vector.print
func.func @forwards(%m: !buf, %i: index, %mask: !mask, %v: !vec, %pad: f32) {
  vector.maskedstore %m[%i], %mask, %v : !buf, !mask, !vec
  %whole = vector.load %m[%i] : !buf, !vec
  %negated = arith.negf %whole : !vec
  %a = vector.maskedload %m[%i], %mask, %negated : !buf, !mask, !vec into !vec
  vector.print %a : !vec
  vector.mask %mask { vector.transfer_write %negated, %m[%i] {in_bounds = [true]} : !vec, !buf } : !mask
  %b = vector.mask %mask { vector.transfer_read %m[%i], %pad {in_bounds = [true]} : !buf, !vec } : !mask -> !vec
  vector.print %b : !vec
  return
}

// CHECK-LABEL: func @forwards_tensor(
// CHECK-NOT: vector.transfer_read
// CHECK: %[[READ:.*]] = arith.select %arg2, %arg3,
// CHECK-NEXT: arith.select %arg2, %[[READ]], %{{.*}}
func.func @forwards_tensor(%t: !ten, %i: index, %mask: !mask, %v: !vec, %pad: f32) {
  %nines = arith.constant dense<9.0> : !vec
  %u = vector.mask %mask { vector.transfer_write %v, %t[%i] {in_bounds = [true]} : !vec, !ten } : !mask -> !ten
  %a = vector.mask %mask, %nines { vector.transfer_read %u[%i], %pad : !ten, !vec } : !mask -> !vec
  vector.print %a : !vec
  return
}

// CHECK-LABEL: func @does_not_forward(
// CHECK-NOT: arith.select
// CHECK: return
func.func @does_not_forward(%m: !buf, %i: index, %mask: !mask, %v: !vec, %pad: f32, %alias: !buf, %other: !buf) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zeros = arith.constant dense<0.0> : !vec
  %last = arith.constant dense<[false, false, true, true]> : !mask

  // A write through an alias comes between.
  vector.maskedstore %m[%i], %mask, %v : !buf, !mask, !vec
  memref.store %pad, %alias[%c1] : !buf
  %a = vector.maskedload %m[%i], %mask, %zeros : !buf, !mask, !vec into !vec

  // The mask, the place or the buffer differs.
  vector.maskedstore %m[%i], %mask, %v : !buf, !mask, !vec
  %b = vector.maskedload %m[%i], %last, %zeros : !buf, !mask, !vec into !vec
  %c = vector.maskedload %m[%c1], %mask, %zeros : !buf, !mask, !vec into !vec
  %d = vector.maskedload %other[%i], %mask, %zeros : !buf, !mask, !vec into !vec

  // An enabled lane is past the end.
  vector.transfer_write %v, %m[%c2], %mask : !vec, !buf
  %e = vector.transfer_read %m[%c2], %pad, %mask : !buf, !vec

  vector.print %a : !vec
  vector.print %b : !vec
  vector.print %c : !vec
  vector.print %d : !vec
  vector.print %e : !vec
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1.0 : f32
  %mask = vector.constant_mask [3] : !mask
  %v = arith.constant dense<[10.0, 20.0, 30.0, 40.0]> : !vec
  %start = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !vec
  %m = memref.alloca() : !buf
  %other = memref.alloca() : !buf
  vector.store %start, %m[%c0] : !buf, !vec
  vector.store %start, %other[%c0] : !buf, !vec

  // OUT: ( 1, 2, 3, 40 )
  // OUT-NEXT: ( 10, 20, 30, 0 )
  call @pass_through(%m, %c0, %mask, %v, %pad) : (!buf, index, !mask, !vec, f32) -> ()
  // OUT-NEXT: ( 1, 1, 2, 2, 3, 3, 9, 9 )
  call @permuted_pass_through(%m, %c0, %mask, %pad) : (!buf, index, !mask, f32) -> ()
  // OUT-NEXT: ( 4, 20, 2, 40 )
  // OUT-NEXT: ( 4, 20, 2, 1 )
  // OUT-NEXT: ( 1, -1, 3, -1 )
  call @own_mask(%m, %c0, %mask, %v, %pad) : (!buf, index, !mask, !vec, f32) -> ()
  // OUT-NEXT: ( 10, 20, 30, -4 )
  // OUT-NEXT: ( -10, -20, -30, -1 )
  call @forwards(%m, %c0, %mask, %v, %pad) : (!buf, index, !mask, !vec, f32) -> ()
  // OUT-NEXT: ( 10, 20, 30, 9 )
  %t = arith.constant dense<5.0> : !ten
  call @forwards_tensor(%t, %c0, %mask, %v, %pad) : (!ten, index, !mask, !vec, f32) -> ()
  // OUT-NEXT: ( 10, -1, 30, 0 )
  // OUT-NEXT: ( 0, 0, 30, 4 )
  // OUT-NEXT: ( 20, 30, 4, 0 )
  // OUT-NEXT: ( 1, 2, 3, 0 )
  // OUT-NEXT: ( 10, 20, -1, -1 )
  call @does_not_forward(%m, %c0, %mask, %v, %pad, %m, %other) : (!buf, index, !mask, !vec, f32, !buf, !buf) -> ()
  return
}
