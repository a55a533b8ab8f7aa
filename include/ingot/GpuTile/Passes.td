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

#endif // INGOT_GPUTILE_PASSES_TD
