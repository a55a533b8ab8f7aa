// RUN: ingot-opt %s --split-input-file --ingot-set-vector-length | FileCheck %s

// A load merges only if something reads its inactive lanes.
// CHECK-LABEL: @contiguous
// CHECK: %[[N:.*]] = arith.index_castui %arg2 : index to i32
// CHECK: %[[X:.*]] = llvm.call_intrinsic "llvm.vp.load"({{.*}}, %[[N]]) : (!llvm.ptr {llvm.align = 4 : i64}
// CHECK-NOT: llvm.intr.vp.merge
// CHECK: %[[Y:.*]] = llvm.call_intrinsic "llvm.vp.load"
// CHECK: %[[MERGED:.*]] = "llvm.intr.vp.merge"(%{{.*}}, %[[Y]], %[[X]],
// CHECK: llvm.call_intrinsic "llvm.vp.store"(%[[MERGED]],
func.func @contiguous(%buffer: memref<?xf32>, %i: index, %n: index) {
  %mask = vector.create_mask %n : vector<[8]xi1>
  %poison = ub.poison : vector<[8]xf32>
  %x = vector.maskedload %buffer[%i], %mask, %poison : memref<?xf32>, vector<[8]xi1>, vector<[8]xf32> into vector<[8]xf32>
  %y = vector.maskedload %buffer[%n], %mask, %x : memref<?xf32>, vector<[8]xi1>, vector<[8]xf32> into vector<[8]xf32>
  vector.maskedstore %buffer[%i], %mask, %y : memref<?xf32>, vector<[8]xi1>, vector<[8]xf32>
  return
}

// -----

// CHECK-LABEL: @apart
// CHECK: %[[TWO:.*]] = arith.constant 2 : index
// CHECK: arith.muli %arg1, %[[TWO]]
// CHECK: llvm.call_intrinsic "llvm.experimental.vp.strided.load"
// CHECK: llvm.getelementptr {{.*}} -> vector<[4]x!llvm.ptr>, i16
// CHECK: llvm.call_intrinsic "llvm.vp.scatter"
func.func @apart(%buffer: memref<?xi16>, %stride: index, %n: index, %places: vector<[4]xindex>) {
  %mask = vector.create_mask %n : vector<[4]xi1>
  %poison = ub.poison : vector<[4]xi16>
  %steps = vector.step : vector<[4]xindex>
  %strides = vector.broadcast %stride : index to vector<[4]xindex>
  %ramp = arith.muli %steps, %strides : vector<[4]xindex>
  %x = vector.gather %buffer[%n] [%ramp], %mask, %poison : memref<?xi16>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xi16> into vector<[4]xi16>
  vector.scatter %buffer[%n] [%places], %mask, %x : memref<?xi16>, vector<[4]xindex>, vector<[4]xi1>, vector<[4]xi16>
  return
}

// -----

// CHECK-LABEL: @other_masks_stay
// CHECK: arith.select {{.*}} vector<8xf32>
// CHECK: arith.select {{.*}} vector<[8]xf32>
func.func @other_masks_stay(%n: index, %x: vector<8xf32>, %y: vector<8xf32>, %any: vector<[8]xi1>,
                            %a: vector<[8]xf32>, %b: vector<[8]xf32>) -> (vector<8xf32>, vector<[8]xf32>) {
  %mask = vector.create_mask %n : vector<8xi1>
  %0 = arith.select %mask, %x, %y : vector<8xi1>, vector<8xf32>
  %1 = arith.select %any, %a, %b : vector<[8]xi1>, vector<[8]xf32>
  return %0, %1 : vector<8xf32>, vector<[8]xf32>
}
