//===- Passes.td - Passes that batch small computations ----*- tablegen -*-===//

#ifndef INGOT_BATCH_PASSES_TD
#define INGOT_BATCH_PASSES_TD

include "mlir/Pass/PassBase.td"

def ForwardSlicesPass : Pass<"ingot-forward-slices", "::mlir::func::FuncOp"> {
  let summary = "Let a slice of a chain of insertions read where its data was";
  let description = [{
    A small view from the middle of a chain of static `tensor.insert_slice`s
    reads the chain's first destination if no insertion so far has touched it,
    or the inserted tensor if one insertion wrote all of it. So updates of
    different blocks of one tensor no longer depend on each other. An insertion
    goes if a later one has the same place, and nothing reads the chain between.

    ```mlir
    %1 = tensor.insert_slice %a into %0[0] [4] [1] : ...
    %2 = tensor.insert_slice %b into %1[4] [4] [1] : ...
    %old = ingot.view %2 offset [8] sizes [4] strides [1] : ...  // reads %0
    %new = ingot.view %2 offset [0] sizes [4] strides [1] : ...  // becomes %a
    %3 = tensor.insert_slice %c into %2[8] [4] [1] : ...
    ```
  }];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

def BatchPass : Pass<"ingot-batch", "::mlir::func::FuncOp"> {
  let summary = "Run many small independent computations from one table";
  let description = [{
    Finds the tensors that are assembled from many pieces, by insertions or
    concatenations, and functions with many small results. Each piece becomes a
    job, which holds the small elementwise ops and sums that lead up to it and
    writes in place. Jobs with the same formula share a region of one
    `ingot.batch`. Their shapes, positions, constants and numbers of terms go
    into a table.

    Where insertions overlap, only the last is computed. A small tensor that a
    job cannot compute as it goes comes from an earlier batch. Large ops, their
    elementwise tails and whatever has a dynamic size stay as they are.

    ```mlir
    %a = ingot.view %x offset [8] sizes [2, 3] strides [1, 2] : ...
    %b = linalg.generic ins(%a) ...  // scales by 0.5
    %y0 = tensor.insert_slice %b into %empty[0, 0] [2, 3] [1, 1] : ...
    // ... and so on, with other shapes and factors, up to %y99
    ```

    becomes

    ```mlir
    %y99 = ingot.batch ins(%table, %x, %factors : ...) tasks [2] cycles [1500]
        -> tensor<200x3xf32> { ... }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // INGOT_BATCH_PASSES_TD
