// RUN: ingot-opt %s --split-input-file --verify-diagnostics --ingot-tile | FileCheck %s

// Rows of 5 take a tile of 4 that overlaps, and rows of 32 take tiles of 16. The
// input is chosen at run time, and the loop over terms stays outside the tiles.
// CHECK-LABEL: func.func private @rows
// CHECK: %[[BUFFERS:.*]] = memref.alloca() : memref<2xmemref<?xf64>>
// CHECK: scf.forall (%[[TASK:.*]]) in (2)
// CHECK:   scf.if
// CHECK:     memref.alloca() : memref<16xf64>
// CHECK:     scf.for
// CHECK:       memref.load %[[BUFFERS]][%[[TASK]]]
// CHECK:       linalg.generic {{.*}} #ingot.vector<loop = 0, lanes = 4, vectors = 4>
// CHECK:   else
// CHECK:     arith.minsi
// CHECK:     memref.alloca() : memref<4xf64>
// CHECK: ingot.cycles = 50
module attributes {ingot.target = "x86-64-v3"} {
  func.func private @rows(%a: tensor<?xf64>, %b: tensor<?xf64>) -> tensor<37xf64>
      attributes {ingot.kernel = #ingot.schedule<kind = batch, lanes = 4, vectors = 4>} {
    %y = ingot.batch ins(%a, %b : tensor<?xf64>, tensor<?xf64>) tasks [2] cycles [50] -> tensor<37xf64> {
    ^bb0(%task: index):
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %c27 = arith.constant 27 : index
      %start = arith.muli %task, %c5 : index
      %more = arith.muli %task, %c27 : index
      %count = arith.addi %c5, %more : index
      ingot.batch_write %c0[%start] count %count in [5, 32] {
      ^bb0(%column: index):
        %zero = arith.constant 0.0 : f64
        %sum = scf.for %term = %c0 to %c5 step %c1 iter_args(%total = %zero) -> f64 {
          %at = arith.addi %term, %column : index
          %x = ingot.batch_read %task[%at] : f64
          %next = arith.addf %total, %x : f64
          scf.yield %next : f64
        }
        ingot.yield %sum : f64
      }
      ingot.yield
    }
    return %y : tensor<37xf64>
  }
}

// -----

// expected-error @+1 {{does not suit the kernel "input_by_column"}}
func.func private @input_by_column(%a: tensor<?xf64>, %b: tensor<?xf64>) -> tensor<2xf64>
    attributes {ingot.kernel = #ingot.schedule<kind = batch, lanes = 4>} {
  %y = ingot.batch ins(%a, %b : tensor<?xf64>, tensor<?xf64>) tasks [1] cycles [9] -> tensor<2xf64> {
  ^bb0(%task: index):
    %c2 = arith.constant 2 : index
    ingot.batch_write %task[%task] count %c2 in [2] {
    ^bb0(%column: index):
      %x = ingot.batch_read %column[%task] : f64
      ingot.yield %x : f64
    }
    ingot.yield
  }
  return %y : tensor<2xf64>
}
