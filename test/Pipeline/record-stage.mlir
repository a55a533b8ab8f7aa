// RUN: ingot-opt %s --ingot-record-stage=stage=raise | FileCheck %s --check-prefix=ALONE
// ALONE: module attributes {ingot.stage = "raise"}

// Stages that ingot-opt has run are not run again.
// RUN: rm -rf %t && mkdir -p %t/direct %t/resumed
// RUN: ingot compile %s -o %t/direct/model.o
// RUN: ingot compile %s --stop-after outline -o %t/outlined.mlir
// RUN: ingot-opt %t/outlined.mlir --ingot-stage-tile --ingot-stage-plan -o %t/planned.mlir
// RUN: FileCheck %s --check-prefix=STAGES < %t/planned.mlir
// RUN: ingot compile %t/planned.mlir -o %t/resumed/model.o
// RUN: cmp %t/direct/model.o %t/resumed/model.o
// STAGES: ingot.stage = "plan"

func.func @main(%x: tensor<4x10xf32>) -> tensor<4x10xf32> {
  %0 = tosa.tanh %x : (tensor<4x10xf32>) -> tensor<4x10xf32>
  return %0 : tensor<4x10xf32>
}
