// RUN: ingot-opt %s --ingot-lower-dispatches --split-input-file --verify-diagnostics | FileCheck %s

// The header's last field holds the threads: 128 << 48 | 2 << 32 | 1 << 16.
// CHECK:      module attributes {ingot.launched = ["relu"]
// CHECK:      func.func private @relu(
// CHECK:      func.func @main({{.*}}, %[[QUEUE:[a-z0-9]+]]: !llvm.ptr {ingot.role = "executor"})
// CHECK:        llvm.alloca {{.*}} x !llvm.array<3 x i64>
// CHECK:        llvm.call @main.walk({{.*}}, %[[QUEUE]])
// CHECK-NEXT:   llvm.call @ingot_gpu_copy(%[[QUEUE]],
// CHECK:      llvm.mlir.global {{.*}}(dense<[36028805608964096, 2, 3]>
// CHECK:      llvm.call @ingot_gpu_launch(
module attributes {ingot.target = "cuda"} {
  func.func private @relu(%x: memref<8xf32>, %y: memref<8xf32>, %begin: index, %end: index,
                          %worker: index)
      attributes {ingot.kernel = #ingot.schedule<kind = elementwise, threads = 128>} {
    return
  }
  func.func @main(%n: index, %x: memref<8xf32>, %y: memref<8xf32>, %z: memref<8xf32>, %ok: i32) -> i32 {
    ingot.dispatch @relu tasks(%n) ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
    memref.copy %y, %z : memref<8xf32> to memref<8xf32>
    return %ok : i32
  }
}

// -----

module attributes {ingot.target = "cuda"} {
  func.func @main(%x: memref<i32>) -> i32 {
    // expected-error @below {{would have the host access a GPU's memory}}
    %status = memref.load %x[] : memref<i32>
    return %status : i32
  }
}
