// RUN: ingot-opt %s --ingot-sink-reads | FileCheck %s

// The first two dispatches share one copy of the kernel.
// CHECK:      func.func private @[[COPY:fill_[0-9]+]](%[[AT:.+]]: memref<2xi32>, %[[SLOT:.+]]: index, %[[OUT:.+]]: memref<1xi32>)
// CHECK-NEXT:   %[[READ:.+]] = memref.load %[[AT]][%[[SLOT]]]
// CHECK-NEXT:   %[[TWICE:.+]] = arith.addi %[[READ]], %[[READ]]
// CHECK:        memref.store %[[TWICE]], %[[OUT]]
// CHECK:      func.func private @fill(
func.func private @fill(%value: i32, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  memref.store %value, %out[%c0] : memref<1xi32>
  return
}

// CHECK:      func.func @main({{.*}}, %[[HOST:[a-z0-9]+]]: memref<?xi8> {ingot.role = "host_weights"})
// CHECK-NOT:    memref.load
// CHECK:        ingot.dispatch @[[COPY]] ins(%arg1, %arg0 :
// CHECK-NEXT:   ingot.dispatch @[[COPY]] ins(%arg2, %arg0 :
// CHECK:        %[[TABLE:.+]] = memref.view %[[HOST]]
// CHECK-NEXT:   %[[CONSTANT:.+]] = memref.load %[[TABLE]]
// CHECK-NEXT:   ingot.dispatch @fill ins(%[[CONSTANT]] :
func.func @main(%slot: index, %x: memref<2xi32>, %y: memref<2xi32>, %out: memref<1xi32>,
                %weights: memref<?xi8> {ingot.role = "weights"}) -> i32 {
  %ok = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %a = memref.load %x[%slot] : memref<2xi32>
  %twice_a = arith.addi %a, %a : i32
  ingot.dispatch @fill ins(%twice_a : i32) outs(%out : memref<1xi32>)
  %b = memref.load %y[%slot] : memref<2xi32>
  %twice_b = arith.addi %b, %b : i32
  ingot.dispatch @fill ins(%twice_b : i32) outs(%out : memref<1xi32>)
  %table = memref.view %weights[%c0][] : memref<?xi8> to memref<2xi32>
  %c = memref.load %table[%slot] : memref<2xi32>
  ingot.dispatch @fill ins(%c : i32) outs(%out : memref<1xi32>)
  return %ok : i32
}
