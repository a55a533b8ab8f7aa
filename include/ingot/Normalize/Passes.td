//===- Passes.td - Passes that reach the normal form -------*- tablegen -*-===//

#ifndef INGOT_NORMALIZE_PASSES_TD
#define INGOT_NORMALIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

class NormalizePass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"
  ];
}

def RaiseBuffersPass : Pass<"ingot-raise-buffers", "::mlir::ModuleOp"> {
  let summary = "Turn a model's own memrefs into tensors";
  let description = [{
    Each write to a buffer, or to a view of it, makes a new tensor, which loops
    and branches carry. Deallocations are dropped, since the compiler frees every
    tensor itself. A buffer may pass through control flow, but may not be written
    once it has two names.

    ```mlir
    %buffer = memref.alloc(%n) : memref<?xf32>
    memref.store %x, %buffer[%i] : memref<?xf32>
    // becomes
    %empty = tensor.empty(%n) : tensor<?xf32>
    %buffer = tensor.insert %x into %empty[%i] : tensor<?xf32>
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def GeneralizePass : NormalizePass<"ingot-generalize"> {
  let summary = "Rewrite every computation on tensors as `linalg.generic`";
  let description = [{
    Named linalg ops, `tensor.generate` and `tensor.splat` become generics, and
    so does a splat constant: one of its scalar. Other constant tensors become
    `ingot.weight`s. `linalg.pack` and `linalg.unpack` become pads, reshapes and
    transposes. A pad or a concatenation along a dynamic axis becomes insertions
    into a `tensor.empty`, which spells out the size of the result.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::ingot::IngotDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def RestateSizesPass : NormalizePass<"ingot-restate-sizes"> {
  let summary = "Spell out the dynamic sizes along long chains";
  let description = [{
    An op's result has the sizes of its destination. Where each result is the
    next destination, or gives it its sizes through `tensor.dim`, to find a size
    is to walk to the start of the chain. Every so many ops, this traces such a
    `tensor.dim`, or adds a view of the whole tensor, which bounds that walk.

    ```mlir
    %whole = ingot.view %chain offset [0] sizes [%rows, 4] strides [4, 1] ...
    %next = tensor.insert_slice %row into %whole ...
    ```
  }];
  let options = [
    Option<"every", "every", "unsigned", /*default=*/"32",
           "The length of chain at which sizes are restated">
  ];
}

def MergeDuplicatesPass
    : Pass<"ingot-merge-duplicates", "::mlir::func::FuncOp"> {
  let summary = "Erase dead ops, and those that repeat an earlier one";
  let description = [{
    Upstream's CSE leaves regions out of an op's hash. So it takes quadratic time
    on generics that differ only in their bodies, and on branches with one
    condition. This hashes bodies too, and leaves control flow as it is. It also
    erases an assertion of what has been asserted before.

    ```mlir
    cf.assert %fits, "a size is too large"
    cf.assert %fits, "a size is too large"  // erased
    ```
  }];
}

def AssertSizesPass : NormalizePass<"ingot-assert-sizes"> {
  let summary = "Check what each op assumes of its dynamic sizes";
  let description = [{
    linalg takes for granted that operands agree on the extent of a loop, and
    that a window fits its operand. The tensor dialect does so of a slice that
    fits, a reshape that keeps the number of elements, a cast that is true, and
    the parts of a pad or a concatenation. Where that is not proven, this adds a
    `cf.assert`, so that sizes which disagree are an error and not an access out
    of bounds.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::ingot::IngotDialect", "::mlir::tensor::TensorDialect"
  ];
}

def FlattenBranchesPass : NormalizePass<"ingot-flatten-branches"> {
  let summary = "Turn an `scf.if` in a generic's body into selects";
  let description = [{
    Both arms run, so that the body is straight-line code that vectorizes. Where
    an arm would not have run, its divisors are 1 and its indices 0, so it can
    neither trap nor report an error. A branch stays if it holds a loop, an
    effect, or a read of a tensor that may be empty.

    ```mlir
    %r = scf.if %c -> i32 {
      %q = arith.divsi %a, %b : i32
      scf.yield %q : i32
    } else {
      scf.yield %a : i32
    }
    ```

    becomes

    ```mlir
    %safe = arith.select %c, %b, %c1 : i32
    %q = arith.divsi %a, %safe : i32
    %r = arith.select %c, %q, %a : i32
    ```
  }];
}

def GuardIndicesPass : NormalizePass<"ingot-guard-indices"> {
  let summary = "Keep computed indices within their tensors";
  let description = [{
    Wraps in `ingot.checked_index` each index of a `tensor.extract` or
    `tensor.insert`, and each offset of a slice, unless it is plainly in range.
    A vector transfer gets the same for its start, and loses its `in_bounds`.
  }];
}

def FormViewsPass : NormalizePass<"ingot-form-views"> {
  let summary = "Rewrite data movement as `ingot.view`";
  let description = [{
    Reshapes, slices, casts and generics that only copy become views, and chains
    of them become one view. Where strides cannot say a chain, as when a
    transpose is flattened, one copy stands between two views. `tensor.dim` is
    traced to where the size arises, and a `tensor.extract` in a generic indexes
    a flat view.
  }];
}

def SimplifyGenericsPass : NormalizePass<"ingot-simplify-generics"> {
  let summary = "Give generics scalar constants and plain destinations";
  let description = [{
    An input that is the same everywhere becomes a scalar in the body. An
    elementwise generic writes a `tensor.empty` in order, and takes what it read
    of its destination as an input. A reduction starts from a `linalg.fill`; any
    other start, such as a bias, is combined with the result afterwards.
    Results that nothing uses are dropped.
  }];
}

#endif // INGOT_NORMALIZE_PASSES_TD
