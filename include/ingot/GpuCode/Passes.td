//===- Passes.td - Passes that make device code ------------*- tablegen -*-===//

#ifndef INGOT_GPUCODE_PASSES_TD
#define INGOT_GPUCODE_PASSES_TD

include "mlir/Pass/PassBase.td"

def GpuQualifyBuffersPass
    : Pass<"ingot-gpu-qualify-buffers", "::mlir::func::FuncOp"> {
  let summary = "Say of a kernel's buffers what LLVM needs to know";
  let description = [{
    Shared memory gets the number of its address space. Each buffer argument is
    `noalias` unless the kernel both reads and writes it, or is generic and writes
    it: LLVM would move such accesses across a barrier. Only accesses state an
    alignment. Told a buffer's, LLVM would load its last three elements as four.

    ```mlir
    %tile = memref.alloca() : memref<64xf32, #gpu.address_space<workgroup>>
    // becomes
    %tile = memref.alloca() : memref<64xf32, 3>
    ```
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def GpuExtractKernelsPass
    : Pass<"ingot-gpu-extract-kernels", "::mlir::ModuleOp"> {
  let summary = "Move the kernels into a `gpu.module`";
  let description = [{
    Each function with an `ingot.kernel` becomes a `gpu.func` of the same name.
    Each of its parameters is a 64-bit word, and the last is the task of the first
    block. Block `b` runs the task `b` after that one. Shared memory becomes
    workgroup attributions, which together must fit the target.

    ```mlir
    func.func private @f(%x: memref<?xf32>, %scale: f32,
                         %begin: index, %end: index, %worker: index)
    // becomes
    gpu.func @f(%x: memref<f32>, %scale: i64, %first: index) kernel
    ```
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect"
  ];
}

def GpuConvertToLLVMPass
    : Pass<"ingot-gpu-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert the `gpu.module` to NVVM or ROCDL";
  let description = [{
    Upstream's conversion for the module's target, less the patterns that call a
    vendor's library. Arithmetic is instructions by now, so that compiling takes
    no toolkit.

    ```mlir
    gpu.barrier
    // becomes, for cuda
    nvvm.barrier0
    ```
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::ROCDL::ROCDLDialect"
  ];
}

#endif // INGOT_GPUCODE_PASSES_TD
