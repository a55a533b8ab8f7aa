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

#endif // INGOT_FUSE_PASSES_TD
