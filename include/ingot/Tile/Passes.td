//===- Passes.td - Passes that give kernels their loops ----*- tablegen -*-===//

#ifndef INGOT_TILE_PASSES_TD
#define INGOT_TILE_PASSES_TD

include "mlir/Pass/PassBase.td"

def TilePass : Pass<"ingot-tile", "::mlir::func::FuncOp"> {
  let summary = "Apply a kernel's schedule, down to register tiles";
  let description = [{
    Rewrites a kernel of any kind but `generic` to take flat buffers, its
    results' last. Its tasks become `scf.forall` loops, and its scratch becomes
    `memref.alloc`s on entry. Inside are `scf.for` loops around `linalg.generic`
    ops of register-tile size, each with an `ingot.vector` attribute. The
    accumulators that pass between those are `memref.alloca`s.

    If the module's target has scalable vectors, an `scf.while` walks each panel
    in strips of the vector length, and each generic gets the most lanes, up to
    the schedule's, at which its values fit the registers.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerGenericKernelPass
    : Pass<"ingot-lower-generic-kernel", "::mlir::func::FuncOp"> {
  let summary = "Lower a kernel of kind `generic` to scalar loops";
  let description = [{
    The path for whatever no tuned lowering takes: upstream's bufferization and
    its conversion of linalg to loops. The kernel gets the same signature as a
    tiled one, and is a single task.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // INGOT_TILE_PASSES_TD
