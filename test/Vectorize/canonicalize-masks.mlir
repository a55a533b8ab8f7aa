// RUN: ingot-opt %s --ingot-canonicalize-masks -o %t
// RUN: FileCheck %s --implicit-check-not="vector.mask %" < %t
// RUN: cat %t | %execute | FileCheck %s --check-prefix=OUT --match-full-lines

!vec = vector<4xf32>
!mask = vector<4xi1>
!buf = memref<4xf32>
!ten = tensor<4xf32>
!idx = vector<4xi32>

// CHECK-LABEL: func @all_true(
// CHECK-SAME: %[[M:.*]]: memref<4xf32>, %[[I:.*]]: index, %[[V:[^:]*]]: vector<4xf32>, %[[PAD:.*]]: f32
// CHECK-NEXT: vector.constant_mask
// CHECK-NEXT: %[[A:.*]] = vector.transfer_read %[[M]][%[[I]]], %[[PAD]] :
// CHECK-NEXT: vector.transfer_write %[[V]], %[[M]][%[[I]]] :
// CHECK-NEXT: %[[B:.*]] = vector.load %[[M]][%[[I]]] {alignment = 4 : i64}
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[A]], %[[B]]
// CHECK-NEXT: vector.store %[[SUM]], %[[M]][%[[I]]] {alignment = 4 : i64}
// CHECK-NEXT: return
func.func @all_true(%m: !buf, %i: index, %v: !vec, %pad: f32) {
  %all = vector.constant_mask [4] : !mask
  %a = vector.mask %all, %v { vector.transfer_read %m[%i], %pad : !buf, !vec } : !mask -> !vec
  vector.mask %all { vector.transfer_write %v, %m[%i] : !vec, !buf } : !mask
  %b = vector.maskedload %m[%i], %all, %a {alignment = 4} : !buf, !mask, !vec into !vec
  %sum = arith.addf %a, %b : !vec
  %chosen = arith.select %all, %sum, %v : !mask, !vec
  vector.maskedstore %m[%i], %all, %chosen {alignment = 4} : !buf, !mask, !vec
  return
}

// CHECK-LABEL: func @all_false(
// CHECK-SAME: %[[V:[^:]*]]: vector<4xf32>, %[[PAD:.*]]: f32
// CHECK-NEXT: arith.constant dense<false>
// CHECK-NEXT: %[[PADDING:.*]] = vector.broadcast %[[PAD]]
// CHECK-NEXT: vector.print %[[PADDING]]
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: vector.print %[[V]]
// CHECK-NEXT: return
func.func @all_false(%m: !buf, %i: index, %at: !idx, %v: !vec, %pad: f32) {
  %none = arith.constant dense<false> : !mask
  %a = vector.mask %none { vector.transfer_read %m[%i], %pad : !buf, !vec } : !mask -> !vec
  vector.print %a : !vec
  %b = vector.mask %none, %v { vector.transfer_read %m[%i], %pad : !buf, !vec } : !mask -> !vec
  %c = vector.maskedload %m[%i], %none, %b : !buf, !mask, !vec into !vec
  %d = vector.gather %m[%i][%at], %none, %c : !buf, !idx, !mask, !vec into !vec
  %e = arith.select %none, %a, %d : !mask, !vec
  vector.print %e : !vec
  vector.mask %none { vector.transfer_write %v, %m[%i] : !vec, !buf } : !mask
  vector.maskedstore %m[%i], %none, %v : !buf, !mask, !vec
  vector.scatter %m[%i][%at], %none, %v : !buf, !idx, !mask, !vec
  return
}

// CHECK-LABEL: func @tensors(
// CHECK-SAME: %[[T:.*]]: tensor<4xf32>, %[[I:.*]]: index, %{{.*}}: vector<4xi32>, %[[V:[^:]*]]: vector<4xf32>, %[[PAD:.*]]: f32
// CHECK-COUNT-2: vector.constant_mask
// CHECK-NEXT: %[[A:.*]] = vector.transfer_read %[[T]][%[[I]]], %[[PAD]] :
// CHECK-NEXT: vector.print %[[A]]
// CHECK-NEXT: %[[W:.*]] = vector.transfer_write %[[V]], %[[T]][%[[I]]] :
// CHECK-NEXT: vector.transfer_read %[[W]][%[[I]]], %[[PAD]] :
// CHECK-NEXT: vector.print
// CHECK-NEXT: vector.broadcast %[[PAD]]
// CHECK-NEXT: vector.print
func.func @tensors(%t: !ten, %i: index, %at: !idx, %v: !vec, %pad: f32) {
  %all = vector.constant_mask [4] : !mask
  %none = vector.constant_mask [0] : !mask
  %u = vector.mask %none { vector.transfer_write %v, %t[%i] : !vec, !ten } : !mask -> !ten
  %same = vector.scatter %u[%i][%at], %none, %v : !ten, !idx, !mask, !vec -> !ten
  %a = vector.mask %all { vector.transfer_read %same[%i], %pad : !ten, !vec } : !mask -> !vec
  vector.print %a : !vec
  %w = vector.mask %all { vector.transfer_write %v, %same[%i] : !vec, !ten } : !mask -> !ten
  %b = vector.transfer_read %w[%i], %pad, %all : !ten, !vec
  vector.print %b : !vec
  %c = vector.mask %none { vector.transfer_read %w[%i], %pad : !ten, !vec } : !mask -> !vec
  vector.print %c : !vec
  return
}

// Each write stays once, and nothing else is folded, moved or erased.
// CHECK-LABEL: func @keeps_the_rest(
// CHECK-NEXT: %[[SOME:.*]] = vector.constant_mask [3]
// CHECK-NEXT: vector.transfer_write {{.*}}, %[[SOME]] :
// CHECK-NEXT: arith.constant 1
// CHECK-NEXT: arith.addi
// CHECK-NEXT: %[[FIRST:.*]] = arith.constant dense<[true, false, false, false]>
// CHECK-NEXT: vector.maskedstore {{.*}}, %[[FIRST]],
// CHECK-NEXT: vector.scatter {{.*}}, %[[FIRST]],
// CHECK-NEXT: return
func.func @keeps_the_rest(%m: !buf, %i: index, %at: !idx, %v: !vec) {
  %some = vector.constant_mask [3] : !mask
  vector.mask %some { vector.transfer_write %v, %m[%i] : !vec, !buf } : !mask
  %c1 = arith.constant 1 : index
  %unused = arith.addi %c1, %c1 : index
  %first = arith.constant dense<[true, false, false, false]> : !mask
  vector.maskedstore %m[%c1], %first, %v : !buf, !mask, !vec
  vector.scatter %m[%i][%at], %first, %v : !buf, !idx, !mask, !vec
  return
}

func.func @print(%m: !buf) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : !buf, !vec
  vector.print %v : !vec
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1.0 : f32
  %at = arith.constant dense<[2, 3, 0, 1]> : !idx
  %v = arith.constant dense<[10.0, 20.0, 30.0, 40.0]> : !vec
  %start = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !vec
  %m = memref.alloca() : !buf
  vector.store %start, %m[%c0] : !buf, !vec

  // OUT: ( 11, 22, 33, 44 )
  call @all_true(%m, %c0, %v, %pad) : (!buf, index, !vec, f32) -> ()
  call @print(%m) : (!buf) -> ()

  // OUT-NEXT: ( -1, -1, -1, -1 )
  // OUT-NEXT: ( 10, 20, 30, 40 )
  // OUT-NEXT: ( 11, 22, 33, 44 )
  call @all_false(%m, %c0, %at, %v, %pad) : (!buf, index, !idx, !vec, f32) -> ()
  call @print(%m) : (!buf) -> ()

  // OUT-NEXT: ( 5, 6, 7, 8 )
  // OUT-NEXT: ( 10, 20, 30, 40 )
  // OUT-NEXT: ( -1, -1, -1, -1 )
  %t = arith.constant dense<[5.0, 6.0, 7.0, 8.0]> : !ten
  call @tensors(%t, %c0, %at, %v, %pad) : (!ten, index, !idx, !vec, f32) -> ()

  // OUT-NEXT: ( 10, 10, 10, 44 )
  call @keeps_the_rest(%m, %c0, %at, %v) : (!buf, index, !idx, !vec) -> ()
  call @print(%m) : (!buf) -> ()
  return
}
