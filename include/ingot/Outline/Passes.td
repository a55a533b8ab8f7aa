//===- Passes.td - Passes that make kernels functions ------*- tablegen -*-===//

#ifndef INGOT_OUTLINE_PASSES_TD
#define INGOT_OUTLINE_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlinePass : Pass<"ingot-outline", "::mlir::ModuleOp"> {
  let summary = "Turn each `ingot.fused` into a dispatch of a function";
  let description = [{
    A kernel takes each tensor as a flat run of elements, and takes its dynamic
    sizes, the offsets of its views and its weights as arguments. So layers that
    differ only in their data give the same function, and only one is kept. Where
    elementwise or row kernels differ only in constant terms and factors, those
    become arguments too. The schedule becomes the function's `ingot.kernel` attribute.

    An assembly that inserts into a tensor that its `scf.for` carries, and that
    nothing else reads, takes that tensor for its destination and writes only what
    it inserts. So a loop that stacks its results takes linear time.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::ingot::IngotDialect", "::mlir::tensor::TensorDialect"
  ];
}

#endif // INGOT_OUTLINE_PASSES_TD
