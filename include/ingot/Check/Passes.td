//===- Passes.td - Passes that make a reference ------------*- tablegen -*-===//

#ifndef INGOT_CHECK_PASSES_TD
#define INGOT_CHECK_PASSES_TD

include "mlir/Pass/PassBase.td"

def JitterPass : Pass<"ingot-jitter", "::mlir::ModuleOp"> {
  let summary = "Sum in f64, and let one more input disturb each rounding";
  let description = [{
    Makes a model the reference of `ingot check`. Sums of floats accumulate in
    f64, and no `math.exp` keeps a promise about its operand.

    `@main` gains a last input, a `tensor<1xf64>`. Where that is 0, nothing more
    changes. Where it is 1 or -1, each float that depends on an input moves
    up or down by somewhat more than another order of operations could move it:
    a sum in proportion to the magnitudes of its terms, and an input or an
    elementwise result in proportion to itself. Whole numbers stay, since masks
    and counts are exact in any order.

    ```mlir
    %s = linalg.generic ... ins(%x) outs(%zeros) { arith.addf } -> tensor<4xf32>
    ```

    becomes

    ```mlir
    %w:2 = linalg.generic ... ins(%x) outs(%wide, %wide) { arith.addf, math.absf, arith.addf }
    %s = linalg.generic ... ins(%w#0, %w#1) { tensor.extract %jitter, arith.truncf }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // INGOT_CHECK_PASSES_TD
