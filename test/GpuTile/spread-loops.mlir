// RUN: ingot-opt %s --ingot-gpu-spread-loops | FileCheck %s

#generic = #ingot.schedule<kind = generic>
!buffer = memref<4096x4096xf32>

module attributes {ingot.target = "cuda"} {

// CHECK-LABEL: @main(
// CHECK: ingot.dispatch @scan ins(%{{[a-z0-9]*}} :
// CHECK: ingot.dispatch @scatter ins(%{{.*}}, %c0{{.*}} :
// CHECK: ingot.dispatch @scatter ins(%{{.*}}, %c1{{.*}} :
// CHECK-NEXT: ingot.dispatch @tiles
func.func @main(%x: !buffer, %y: !buffer) {
  ingot.dispatch @scan ins(%x : !buffer) outs(%y : !buffer)
  ingot.dispatch @scatter ins(%x : !buffer) outs(%y : !buffer)
  ingot.dispatch @tiles outs(%y : !buffer)
  ingot.dispatch @overlapping_tiles outs(%y : !buffer)
  ingot.dispatch @wavefront outs(%y : !buffer)
  ingot.dispatch @steps outs(%y : !buffer)
  return
}

// A thread for each row, along which the sum runs.
// CHECK-LABEL: @scan(
// CHECK-SAME: #ingot.schedule<kind = generic, threads = 256>
// CHECK: scf.forall (%{{.*}}) in (16) {
// CHECK:   scf.for %{{.*}} = %c1 to %c4096
// CHECK-NOT: scf.for
// CHECK-NOT: gpu.barrier
// CHECK: return
func.func private @scan(%x: memref<?xf32>, %y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 4096 : index
  %sums = memref.reinterpret_cast %y to offset: [0], sizes: [4096, 4096], strides: [4096, 1] : memref<?xf32> to !buffer
  %c4096 = arith.constant 4096 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c1 to %c4096 step %c1 {
      %before = arith.subi %j, %c1 : index
      %0 = memref.load %sums[%i, %before] : !buffer
      %1 = memref.load %x[%j] : memref<?xf32>
      %2 = arith.addf %0, %1 : f32
      memref.store %2, %sums[%i, %j] : !buffer
    }
  }
  return
}

// The fill ends before the updates begin. Two updates may hit one row, so they
// stay in order, and the threads share the columns inside them.
// CHECK-LABEL: @scatter(
// CHECK-SAME: %[[PHASE:[a-z0-9]*]]: index,
// CHECK: arith.cmpi eq, %[[PHASE]]
// CHECK: arith.cmpi eq, %[[PHASE]]
// CHECK: scf.forall
// CHECK:   gpu.thread_id
// CHECK:   scf.for %{{.*}} = %c0 to %c9
// CHECK-NOT: scf.for
// CHECK: return
func.func private @scatter(%x: memref<?xf32>, %y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %n = arith.constant 4096 : index
  %zero = arith.constant 0.0 : f32
  %table = memref.reinterpret_cast %y to offset: [0], sizes: [4096, 4096], strides: [4096, 1] : memref<?xf32> to !buffer
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      memref.store %zero, %table[%i, %j] : !buffer
    }
  }
  scf.for %k = %c0 to %c9 step %c1 {
    %0 = memref.load %x[%k] : memref<?xf32>
    %1 = arith.fptosi %0 : f32 to i32
    %2 = arith.index_cast %1 : i32 to index
    %row = ingot.checked_index %2, %n : index
    scf.for %j = %c0 to %n step %c1 {
      %column = ingot.checked_index %j, %n : index
      memref.store %0, %table[%row, %column] : !buffer
    }
  }
  return
}

// CHECK-LABEL: @tiles(
// CHECK: scf.forall (%{{.*}}) in (32) {
// CHECK-NOT: scf.for
// CHECK: return
func.func private @tiles(%y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = arith.constant 8192 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c4 {
    %tile = memref.subview %y[%i] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
    scf.for %j = %c0 to %c4 step %c1 {
      memref.store %zero, %tile[%j] : memref<4xf32, strided<[1], offset: ?>>
    }
  }
  return
}

// One element more, and each tile must wait for the last.
// CHECK-LABEL: @overlapping_tiles(
// CHECK: scf.forall (%{{.*}}) in (1) {
// CHECK:   scf.for %{{.*}} = %c0 to %c8192 step %c4 {
// CHECK:     gpu.barrier
// CHECK:     gpu.thread_id
// CHECK:     memref.store
// CHECK:     gpu.barrier
func.func private @overlapping_tiles(%y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %n = arith.constant 8192 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c4 {
    %tile = memref.subview %y[%i] [5] [1] : memref<?xf32> to memref<5xf32, strided<[1], offset: ?>>
    scf.for %j = %c0 to %c5 step %c1 {
      memref.store %zero, %tile[%j] : memref<5xf32, strided<[1], offset: ?>>
    }
  }
  return
}

// CHECK-LABEL: @wavefront(
// CHECK-SAME: #ingot.schedule<kind = generic>
// CHECK-NOT: scf.forall
// CHECK: return
func.func private @wavefront(%y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8192 : index
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %0 = memref.load %y[%i] : memref<?xf32>
    memref.store %0, %y[%next] : memref<?xf32>
  }
  return
}

// All threads read and check the first element before any overwrites it.
// CHECK-LABEL: @steps(
// CHECK: scf.forall (%{{.*}}) in (1) {
// CHECK:   memref.load
// CHECK:   cf.assert
// CHECK-NEXT: gpu.barrier
// CHECK:   scf.for {{.*}} step %c256_i32
// CHECK:   gpu.barrier
func.func private @steps(%y: memref<?xf32>) attributes {ingot.kernel = #generic} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8192 : index
  %0 = memref.load %y[%c0] : memref<?xf32>
  %isNumber = arith.cmpf ord, %0, %0 : f32
  cf.assert %isNumber, "not a number"
  scf.for %i = %c0 to %n step %c1 {
    memref.store %0, %y[%i] : memref<?xf32>
  }
  return
}

}
