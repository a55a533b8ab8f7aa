// RUN: ingot-opt %s --ingot-add-entry-points --verify-diagnostics

// expected-error @below {{expected a definition of @main.arena_bytes}}
module attributes {ingot.interface = #ingot.interface<inputs = [], outputs = [], dimensions = []>} {
  // expected-error @below {{expected an `ingot.role` that the caller supplies}}
  func.func @main(%x: memref<4xf32> {ingot.role = "input"}) -> i32 {
    %ok = arith.constant 0 : i32
    return %ok : i32
  }
  // expected-error @below {{expected a status and 0 sizes as results, found 0 results}}
  func.func @main.shapes() {
    return
  }
}
