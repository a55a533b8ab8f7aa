//===- Passes.td - Passes of lib/Fold ----------------------*- tablegen -*-===//

#ifndef INGOT_FOLD_PASSES_TD
#define INGOT_FOLD_PASSES_TD

include "mlir/Pass/PassBase.td"

class Ingot_FoldPass<string argument> : Pass<argument> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def FoldConstantsPass : Ingot_FoldPass<"ingot-fold-constants"> {
  let summary = "Compute at compile time what depends only on weights";
  let description = [{
    A `linalg.generic`, `tensor.pad` or `tensor.concat` that depends only on
    weights, constants and indices becomes a weight, unless that would take too
    long or make the output much larger. The only view of a weight becomes a
    weight with strides, so that kernels read it in order; no bytes move.

    ```mlir
    %w = ingot.weight <type = tensor<2xf32>, data = dense<[1.0, 2.0]> : tensor<2xf32>>
    %n = linalg.generic ... ins(%w) { arith.negf }
    ```

    becomes

    ```mlir
    %n = ingot.weight <type = tensor<2xf32>, data = dense<[-1.0, -2.0]> : tensor<2xf32>>
    ```
  }];
}

def HoistSlicesPass : Ingot_FoldPass<"ingot-hoist-slices"> {
  let summary = "Compute only the slice of a tensor that is read";
  let description = [{
    Where all the users of a generic, a softmax, a norm or an attention read the
    same slice along one axis, the op computes that slice from slices of its
    operands. That repeats up the graph, so a classifier of the first token runs
    most of its last layer on that token alone. The slice has a static length,
    of at most half the axis if that is static.

    ```mlir
    %n = ingot.norm %x axis 1 epsilon 1.0e-5 : tensor<197x768xf32>
    %first = ingot.view %n offset [0] sizes [768] strides [1] : ...
    ```

    becomes

    ```mlir
    %row = ingot.view %x offset [0] sizes [1, 768] strides [768, 1] : ...
    %n = ingot.norm %row axis 1 epsilon 1.0e-5 : tensor<1x768xf32>
    %first = ingot.view %n offset [0] sizes [768] strides [1] : ...
    ```
  }];
}

def NarrowReductionsPass : Ingot_FoldPass<"ingot-narrow-reductions"> {
  let summary = "Visit only the terms that a guard on indices can let through";
  let description = [{
    Takes a reduction that leaves its accumulator alone unless a condition
    holds: by selecting the old value, or by combining it with a selected
    identity. Each group of reduction loops that the condition's comparisons tie
    together becomes one short loop over a table of the indices that may pass.
    The guard stays, so the tables need only be a superset, and the terms are
    still combined in their order. The op is left alone unless a quarter of its
    terms or fewer remain.

    Inputs are then read at computed positions. If that would be a gather, and
    other parallel loops play no part in the indices, those become the innermost
    loop, on transposed copies of the inputs.

    ```mlir
    linalg.generic {iterator_types = ["parallel", "reduction"]}
        ins(%x : tensor<64xf32>) outs(%zeros : tensor<16xf32>) {
    ^bb0(%element: f32, %sum: f32):
      %hit = ... // index 1 / 4 == index 0
      %next = arith.addf %sum, %element : f32
      %kept = arith.select %hit, %next, %sum : f32
    ```

    becomes

    ```mlir
    linalg.generic {iterator_types = ["parallel", "reduction"]}
        ins(%survivors : tensor<4x16xi32>, ...) outs(%zeros : tensor<16xf32>) {
    ^bb0(%survivor: i32, ..., %sum: f32):
      %index = arith.index_cast %survivor : i32 to index
      %element = tensor.extract %x[%index] : tensor<64xf32>
      ...
    ```
  }];
}

def TabulateIndicesPass : Ingot_FoldPass<"ingot-tabulate-indices"> {
  let summary = "Replace arithmetic on indices with tables";
  let description = [{
    In the body of a `linalg.generic`, a scalar that depends only on loop
    indices and constants is evaluated, exactly as written, for every value of
    the indices that it uses. It becomes a weight with one axis for each of
    those. A large table that repeats its rows stores each of them once.

    Sums and products of indices, and other code that is cheaper than a load,
    stay. Where a table would take too long or too much room, its operands are
    tried in its place.

    ```mlir
    %i = linalg.index 1 : index
    %source = arith.divui %i, %c3 : index
    ```

    becomes an input, with the indexing map `(d0, d1) -> (d1)`:

    ```mlir
    ingot.weight <type = tensor<6xi32>, data = dense<[0, 0, 0, 1, 1, 1]> : tensor<6xi32>>
    ```
  }];
}

#endif // INGOT_FOLD_PASSES_TD
