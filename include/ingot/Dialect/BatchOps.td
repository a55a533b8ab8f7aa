//===- BatchOps.td - Many small computations as one --------*- tablegen -*-===//
//
// A part of IngotOps.td.
//
//===----------------------------------------------------------------------===//

def Ingot_BatchOp : Ingot_Op<"batch", [Pure, IsolatedFromAbove]> {
  let summary = "Independent tasks that write parts of the results in place";
  let description = [{
    Region `i` runs once for each task below `tasks[i]`, which is its argument.
    Tasks, and the iterations of their loops, run in any order or at once, so no
    element may be written twice. One that is never written is undefined. A task
    of region `i` takes about `cycles[i]` cycles.

    A region is scalar code, which usually walks a table that is one of the
    inputs. It reaches tensors only through `ingot.batch_read` and
    `ingot.batch_write`.

    ```mlir
    // Doubles three runs of 16 elements, from the places that a table lists.
    %y = ingot.batch ins(%places, %x : tensor<3xi32>, tensor<100xf32>)
        tasks [3] cycles [20] -> tensor<48xf32> {
    ^bb0(%task: index):
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c16 = arith.constant 16 : index
      %word = ingot.batch_read %c0[%task] : i32
      %from = arith.index_cast %word : i32 to index
      %to = arith.muli %task, %c16 : index
      ingot.batch_write %c0[%to] count %c16 in [16] {
      ^bb0(%column: index):
        %at = arith.addi %from, %column : index
        %element = ingot.batch_read %c1[%at] : f32
        %twice = arith.addf %element, %element : f32
        ingot.yield %twice : f32
      }
      ingot.yield
    }
    ```
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$inputs,
                       DenseI64ArrayAttr:$tasks, DenseI64ArrayAttr:$cycles);
  let results = (outs Variadic<AnyStaticShapeTensor>:$results);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bodies);
  let assemblyFormat = [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)? `tasks` $tasks `cycles` $cycles
    `->` type($results) $bodies attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Ingot_BatchReadOp : Ingot_Op<"batch_read", [NoMemoryEffect]> {
  let summary = "An element of one of the inputs of an `ingot.batch`";
  let description = [{
    Gives the element at row-major `position` of the input with the number
    `input`. Both must exist, and the input must have elements of this type.
    The number may come from a table, so one region serves many tensors.
  }];
  let arguments = (ins Index:$input, Index:$position);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$input `[` $position `]` attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Ingot_BatchWriteOp : Ingot_Op<"batch_write", [MemoryEffects<[MemWrite]>]> {
  let summary = "Computes a row of one of the results of an `ingot.batch`";
  let description = [{
    For each column below `count`, in any order and perhaps more than once,
    stores what `element` yields in the result with the number `output`. The
    row-major position is `start` plus what `offset` yields, or plus the column
    if there is no such region. `counts` lists the values that `count` can have.

    The columns are what a CPU vectorizes, and a GPU gives to its threads.
    `element` is elementwise ops and reads, and `scf.for` loops of those that
    carry one value. The bounds of a loop and the input of a read are the same
    in every column.
  }];
  let arguments = (ins Index:$output, Index:$start, Index:$count,
                       DenseI64ArrayAttr:$counts);
  let regions = (region SizedRegion<1>:$element, MaxSizedRegion<1>:$offset);
  let assemblyFormat = [{
    $output `[` $start `]` `count` $count `in` $counts $element
    (`offset` $offset^)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// The value that `element` yields.
    Value getWritten();
  }];
  let hasRegionVerifier = 1;
}
