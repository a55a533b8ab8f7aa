// RUN: ingot-opt %s --split-input-file --ingot-fork-levels --ingot-fork-levels | FileCheck %s

// CHECK:      module attributes {ingot.stage = "fuse", ingot.target = "x86-64"}
// CHECK-NEXT:   module attributes {ingot.stage = "fuse", ingot.target = "x86-64-v4"}
// CHECK-NEXT:     func.func @main
// CHECK:        module attributes {ingot.stage = "fuse", ingot.target = "x86-64-v3"}
// CHECK-NEXT:     func.func @main
// CHECK-NOT:  func.func
module attributes {ingot.stage = "fuse", ingot.target = "x86-64"} {
  func.func @main() {
    return
  }
}

// -----

// CHECK:      module attributes {ingot.target = "x86-64-v3"}
// CHECK-NEXT:   func.func @main
module attributes {ingot.target = "x86-64-v3"} {
  func.func @main() {
    return
  }
}
