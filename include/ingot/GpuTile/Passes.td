//===- Passes.td - Passes that write a thread's code -------*- tablegen -*-===//

#ifndef INGOT_GPUTILE_PASSES_TD
#define INGOT_GPUTILE_PASSES_TD

include "mlir/Pass/PassBase.td"

def GpuTilePass : Pass<"ingot-gpu-tile", "::mlir::func::FuncOp"> {
  let summary = "Apply a kernel's schedule, down to the code of one thread";
  let description = [{
    Rewrites a kernel of any kind but `generic` to take flat buffers, its
    results' last. Its blocks become `scf.forall` loops. Inside is the code of
    one of the schedule's `threads`, which works with the others through
    shuffles, barriers and shared memory.
  }];
  let dependentDialects = [
    "::mlir::NVVM::NVVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def GpuSpreadLoopsPass : Pass<"ingot-gpu-spread-loops", "::mlir::ModuleOp"> {
  let summary = "Run the independent loops of generic kernels in parallel";
  let description = [{
    Takes `generic` kernels that are scalar loops on buffers, and whose scratch
    the host holds. A loop is independent if every buffer that is written has an
    axis along which each iteration keeps to a range of its own. It may lie
    inside a sequential loop.

    The kernel's top level is cut into phases, between which only memory passes.
    Each is an `scf.forall` over blocks. An iteration of its independent loops
    goes to a thread, or to a block if there are few and it has more to share.
    The threads of a block then all follow its control flow, and meet at
    barriers around each write. A phase with no such loop, or with little work,
    is one block.

    With several phases, the kernel takes the number of one as its last input,
    and each dispatch is repeated for each. A kernel with no independent loop
    stays as it is, and runs in one thread.

    ```mlir
    // A running sum along each of 4096 rows.
    scf.for %i = %c0 to %c4096 step %c1 {
      scf.for %j = %c1 to %c64 step %c1 { ... }
    }
    // becomes
    scf.forall (%block) in (16) {
      %i = ... // %block * 256 + gpu.thread_id x
      scf.for %j = %c1 to %c64 step %c1 { ... }
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::scf::SCFDialect"
  ];
}

#endif // INGOT_GPUTILE_PASSES_TD
