//===- Passes.td - Passes that split reductions ------------*- tablegen -*-===//

#ifndef INGOT_SPLIT_PASSES_TD
#define INGOT_SPLIT_PASSES_TD

include "mlir/Pass/PassBase.td"

def BlockDepthPass : Pass<"ingot-block-depth", "::mlir::func::FuncOp"> {
  let summary = "Run a deep layer as several shallow ones";
  let description = [{
    Every tile of rows reads a whole panel of weights, while the next panel
    arrives. In a deep layer on x86, those two would push the rows out of L2. So
    a matmul of floats becomes a group for each block of its depth. Each adds its
    sums to those of the one before, and the last has the tail.

    That takes a weight that nothing else reads, 32 rows or a dynamic number,
    and a static depth: in f32, over 2048 with AVX-512 and over 4096 with AVX2.

    ```mlir
    %0 = ingot.fused { linalg.generic ... ins(%x0, %w0) } : tensor<128x768xf32>
    %1 = ingot.fused {
      %sums = linalg.generic ... ins(%x1, %w1)
      linalg.generic ... ins(%sums, %0, %bias)
    } : tensor<128x768xf32>
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def SplitAttentionPass : Pass<"ingot-split-attention", "::mlir::func::FuncOp"> {
  let summary = "Run attention with one query as two products and a softmax";
  let description = [{
    The kernel of `ingot.attention` has its queries along the lanes, so the one
    query of a decoder's step would use one lane. Its scores are few enough to
    store. So such a group becomes three: the scores, with vectors along the
    depth; their softmax; and the sum of values, with vectors along the features.

    If the number of queries is dynamic, and not that of the keys, an `scf.if`
    chooses between those and the original.

    On a GPU the kernel takes a block for each tile of queries. So the same split
    also applies to a few queries with thousands of keys, which would leave most
    of the device idle for long.

    ```mlir
    %s = ingot.fused { linalg.generic ... ins(%q, %k) } : tensor<8x512xf32>
    %p = ingot.fused { ingot.softmax %s axis 1 } : tensor<8x512xf32>
    %o = ingot.fused { linalg.generic ... ins(%p, %v) } : tensor<512xf32>
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def SplitReductionsPass
    : Pass<"ingot-split-reductions", "::mlir::func::FuncOp"> {
  let summary = "Cut long rows into chunks that can be reduced in parallel";
  let description = [{
    A group whose rows are few and long would leave threads idle, and a softmax
    or a norm would pass three times over a row that no cache holds. Such a group
    becomes two. For a softmax or a norm, the first runs its producers again and
    summarizes each chunk, and the second is the original, given that summary.

    ```mlir
    %s:2 = ingot.fused {
      %max, %sum = ingot.summarize exponentials %x axis 0
          : tensor<1048576xf32> -> tensor<64xf32>, tensor<64xf32>
      ingot.yield %max, %sum : tensor<64xf32>, tensor<64xf32>
    } : tensor<64xf32>, tensor<64xf32>
    %p = ingot.fused {
      %0 = ingot.softmax %x axis 0
          given(%s#0, %s#1 : tensor<64xf32>, tensor<64xf32>) : tensor<1048576xf32>
      ingot.yield %0 : tensor<1048576xf32>
    } : tensor<1048576xf32>
    ```

    Any other associative reduction becomes one over each chunk and one over
    their results. If chunks do not divide the row, a third takes the rest.

    The choice follows from the shape and the options alone. Where dynamic sizes
    decide it, an `scf.if` holds both the new groups and the original. A layer
    of weights is then always split, so that they are stored once. A group
    that has a schedule stays as it is.

    For a GPU a task is a block, and an option that is not given has another
    default. A softmax or a norm takes `chunk=4096 max-chunks=512 enough-rows=256
    enough-chunks=2048 cache-bytes=524288`, and any other reduction
    `max-chunks=512 enough-rows=64`.
  }];
  let options = [
    Option<"chunk", "chunk", "int64_t", "16384",
           "The fewest elements that are worth a task">,
    Option<"maxChunks", "max-chunks", "int64_t", "256",
           "The most chunks in a row of a softmax or a norm, or of static length">,
    Option<"enoughRows", "enough-rows", "int64_t", "16",
           "How many rows keep all threads busy">,
    Option<"enoughChunks", "enough-chunks", "int64_t", "0",
           "How many chunks all rows of a softmax or a norm need together; 0 for no limit">,
    Option<"cacheBytes", "cache-bytes", "int64_t", "2097152",
           "The largest row that stays in cache between passes">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

#endif // INGOT_SPLIT_PASSES_TD
