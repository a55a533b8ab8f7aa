//===- Passes.td - Passes that make vector code ------------*- tablegen -*-===//

#ifndef INGOT_VECTORIZE_PASSES_TD
#define INGOT_VECTORIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def VectorizePass : Pass<"ingot-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Rewrite register-tile generics as loops of vector ops";
  let description = [{
    Takes each `linalg.generic` that has an `ingot.vector` attribute, and whose
    operands are `memref.reinterpret_cast`s of flat buffers. Accumulators become
    loop-carried vectors. The tail of the vector loop is peeled, and only its
    last vector is masked.

    An operand's stride along the vector loop decides how it is read: 1 is a
    vector load, and 0 is a scalar load that stays scalar until it meets a
    vector. Otherwise it is a block transposed in registers, where the unrolled
    rows make one, or else a gather.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // INGOT_VECTORIZE_PASSES_TD
