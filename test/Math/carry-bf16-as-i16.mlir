// RUN: ingot-opt %s --split-input-file --ingot-carry-bf16-as-i16 | FileCheck %s

// CHECK-LABEL: @moves
// CHECK:      %[[IN:.*]] = builtin.unrealized_conversion_cast %arg0 : memref<8xbf16> to memref<8xi16>
// CHECK-NEXT: %[[X:.*]] = memref.load %[[IN]]
// CHECK-NEXT: %[[ALL:.*]] = vector.broadcast %[[X]] : i16 to vector<8xi16>
// CHECK-NEXT: %[[LAST:.*]] = scf.for {{.*}} iter_args(%[[OLD:.*]] = %[[ALL]]) -> (vector<8xi16>)
// CHECK-NEXT:   %[[NEW:.*]] = arith.select %arg2, %[[OLD]], %[[ALL]]
// CHECK-NEXT:   scf.yield %[[NEW]]
// CHECK:      vector.store %[[LAST]], %{{.*}} : memref<8xi16>, vector<8xi16>
func.func @moves(%buffer: memref<8xbf16>, %i: index, %keep: i1) {
  %x = memref.load %buffer[%i] : memref<8xbf16>
  %all = vector.broadcast %x : bf16 to vector<8xbf16>
  %last = scf.for %j = %i to %i step %i iter_args(%old = %all) -> vector<8xbf16> {
    %new = arith.select %keep, %old, %all : vector<8xbf16>
    scf.yield %new : vector<8xbf16>
  }
  vector.store %last, %buffer[%i] : memref<8xbf16>, vector<8xbf16>
  return
}

// -----

// CHECK-LABEL: @other_ops_keep_their_types
// CHECK:      %[[BITS:.*]] = arith.select {{.*}} : i16
// CHECK-NEXT: %[[X:.*]] = arith.bitcast %[[BITS]] : i16 to bf16
// CHECK-NEXT: arith.negf %[[X]] : bf16
func.func @other_ops_keep_their_types(%c: i1, %a: bf16, %b: bf16) -> bf16 {
  %0 = arith.select %c, %a, %b : bf16
  %1 = arith.negf %0 : bf16
  return %1 : bf16
}
