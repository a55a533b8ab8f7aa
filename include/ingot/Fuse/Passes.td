//===- Passes.td - Passes that form kernels ----------------*- tablegen -*-===//

#ifndef INGOT_FUSE_PASSES_TD
#define INGOT_FUSE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitConcatsPass : Pass<"ingot-split-concats", "::mlir::func::FuncOp"> {
  let summary = "Turn a very wide concatenation into a tree of narrow ones";
  let description = [{
    A concatenation's kernel has a loop nest for each input, and LLVM takes
    quadratic time over thousands of them in one function. The tree copies the
    data once more for each level, and its like nodes share a kernel. With
    `max-inputs=2`:

    ```mlir
    %r = tensor.concat dim(0) %a, %b, %c
    ```

    becomes

    ```mlir
    %ab = tensor.concat dim(0) %a, %b
    %r = tensor.concat dim(0) %ab, %c
    ```
  }];
  let options = [
    Option<"maxInputs", "max-inputs", "unsigned", /*default=*/"64",
           "The most inputs of one concatenation">
  ];
}

def CenterBytesPass : Pass<"ingot-center-bytes", "::mlir::func::FuncOp"> {
  let summary = "Store quantised activations as the target multiplies them";
  let description = [{
    Takes the zero point out of each i32 sum of products of bytes and constant
    bytes, into an elementwise op before it. Fusion appends that op to the
    producer.

    On x86 a contraction's input becomes unsigned bytes if the target can take
    four terms at a time exactly, and an op after the sum takes out what remains
    of the zero point. Otherwise the input becomes i16. Either way its channels
    are stored last. A window's input, and on RISC-V any, becomes unsigned only
    where that removes the zero point and adds no tensor.

    ```mlir
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.subi %0, %zero_point : i32
    %term = arith.muli %1, %weight : i32
    // becomes
    %1 = arith.extsi %centered : i16 to i32
    %term = arith.muli %1, %weight : i32
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def FusePass : Pass<"ingot-fuse", "::mlir::func::FuncOp"> {
  let summary = "Group the computations of a function into `ingot.fused` ops";
  let description = [{
    An elementwise op joins the group that produces one of its inputs, if nothing
    else has read that group yet: so bias, residual and activation follow a
    contraction. Then an elementwise group with one reader moves into that
    reader: so scale and mask precede a softmax. Both work across reshapes and
    transposes, by splitting loops, and neither computes an element twice.

    Each group is written with as few loops as it needs, so layers that differ
    only in spelling become identical. A reduction keeps padding that adds
    nothing to it. Every other op on tensors gets a group of its own, and what is
    left outside is weights, reshapes, scalar code and control flow.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def IsolatePass : Pass<"ingot-isolate", "::mlir::func::FuncOp"> {
  let summary = "Give each computation an `ingot.fused` of its own";
  let description = [{
    Leaves the form that `ingot-fuse` does, but joins nothing and rewrites no
    loop. `ingot check` builds its reference in this way.

    ```mlir
    %a = ingot.fused { %0 = linalg.generic ... { math.exp } ingot.yield %0 }
    %b = ingot.fused { %0 = linalg.generic ... ins(%a) { arith.negf } ingot.yield %0 }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ConcatInPlacePass : Pass<"ingot-concat-in-place", "::mlir::func::FuncOp"> {
  let summary = "Make groups write their results into the concatenation of them";
  let description = [{
    Cut at its axis, a concatenation is a matrix, and each input some of its
    columns. The group that computes an input inserts it into that matrix, which
    its kernel then updates in place, and other readers of the input read it
    there. So do the readers of a concatenation that is part of a later one.

    An input is still copied if no group computes it, if it has a place in
    another matrix, if it is narrower than 8 columns, or if a reader's loop runs on
    from one row into the next. A concatenation stays as it is if most of its
    inputs would be copied, or if its width is dynamic.

    ```mlir
    %empty = tensor.empty() : tensor<49x96xf32>
    %0 = ingot.fused {
      %a = linalg.generic ... -> tensor<49x64xf32>
      %r = tensor.insert_slice %a into %empty[0, 0] [49, 64] [1, 1]
      ingot.yield %r : tensor<49x96xf32>
    }
    %1 = ingot.fused {
      %b = linalg.generic ... -> tensor<49x32xf32>
      %r = tensor.insert_slice %b into %0[0, 64] [49, 32] [1, 1]
      ingot.yield %r : tensor<49x96xf32>
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def FormChainsPass : Pass<"ingot-form-chains", "::mlir::func::FuncOp"> {
  let summary = "Run layers with large images band by band, as one kernel";
  let description = [{
    Puts consecutive scheduled contractions and windows into one `ingot.fused`,
    if each reads only a few rows of the one before for a row of its own, and
    nothing else reads that. The results between them then never exist whole.
    `task_rows` is how many rows of the last result a task computes.

    A result is kept so if it is at least twice as large as L2, and takes few
    steps an element. The bands and the weights must fit L2 together. A GPU has
    no chains.

    ```mlir
    %y = ingot.fused schedule <kind = chain, task_rows = 2> {
      %wide = ingot.fused schedule <kind = contraction, ...> { ... }
      %filtered = ingot.fused schedule <kind = window, ...> { ... }
      %narrow = ingot.fused schedule <kind = contraction, ...> { ... }
      ingot.yield %narrow : tensor<3136x24xf32>
    }
    ```
  }];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

#endif // INGOT_FUSE_PASSES_TD
