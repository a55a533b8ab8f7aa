//===- IngotOps.td - Operations of the ingot dialect -------*- tablegen -*-===//

#ifndef INGOT_DIALECT_INGOTOPS_TD
#define INGOT_DIALECT_INGOTOPS_TD

include "ingot/Dialect/IngotAttrs.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Ingot_Op<string mnemonic, list<Trait> traits = []>
    : Op<Ingot_Dialect, mnemonic, traits>;

def Ingot_FloatTensor : RankedTensorOf<[AnyFloat]>;

//===----------------------------------------------------------------------===//
// Data
//===----------------------------------------------------------------------===//

def Ingot_WeightOp : Ingot_Op<"weight", [Pure, InferTypeOpAdaptor]> {
  let summary = "A constant tensor that is stored in the output's weights";
  let description = [{
    The op is not constant-like, so no folder reads or copies its elements.

    ```mlir
    %bias = ingot.weight <type = tensor<2xf32>, data = dense<[1.0, 2.0]> : tensor<2xf32>>
    ```
  }];
  let arguments = (ins Ingot_WeightAttr:$value);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = "$value attr-dict";
}

def Ingot_ViewOp : Ingot_Op<"view", [Pure, AttrSizedOperandSegments,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "The elements of a tensor at strided positions";
  let description = [{
    Element `[i, j, ...]` of the result is the element of `source` at row-major
    position `offset + i * strides[0] + j * strides[1] + ...`, which must exist.
    Positions in a packed weight count its storage, padding included.

    One view says any chain of reshapes, transposes, slices, reversals and
    broadcasts that needs no copy. So a reshape never has to be propagated
    through a graph to let its neighbours fuse. Inside a kernel a view becomes a
    `memref.reinterpret_cast`.

    ```mlir
    // Four heads of 32 features, with the head outermost.
    %heads = ingot.view %x offset [0] sizes [4, %n, 32] strides [32, 128, 1]
        : tensor<?x128xf32> to tensor<4x?x32xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$source, Variadic<Index>:$offsets,
                       Variadic<Index>:$sizes, Variadic<Index>:$strides,
                       DenseI64ArrayAttr:$static_offsets,
                       DenseI64ArrayAttr:$static_sizes,
                       DenseI64ArrayAttr:$static_strides);
  let results = (outs AnyRankedTensor:$result);
  let builders = [OpBuilder<(ins "Value":$source, "OpFoldResult":$offset,
                                 "ArrayRef<OpFoldResult>":$sizes,
                                 "ArrayRef<OpFoldResult>":$strides)>];
  let assemblyFormat = [{
    $source `offset` custom<DynamicIndexList>($offsets, $static_offsets)
    `sizes` custom<DynamicIndexList>($sizes, $static_sizes)
    `strides` custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `to` type($result)
  }];
  let extraClassDeclaration = [{
    OpFoldResult getMixedOffset();
    SmallVector<OpFoldResult> getMixedSizes();
    SmallVector<OpFoldResult> getMixedStrides();
  }];
  let hasVerifier = 1;
}

def Ingot_CheckedIndexOp : Ingot_Op<"checked_index", [Pure,
    AllTypesMatch<["index", "result"]>]> {
  let summary = "An index that comes from data, kept within its axis";
  let description = [{
    Gives `index` if `0 <= index < size`. Otherwise it gives the nearest index
    in that range, and the call of the model returns an error when it ends. An
    index that nothing uses reads nothing, so the op counts as pure.

    ```mlir
    %row = ingot.checked_index %token, %vocabulary : index
    ```
  }];
  let arguments = (ins AnyTypeOf<[Index, VectorOfNonZeroRankOf<[Index]>]>:$index,
                       Index:$size);
  let results = (outs AnyTypeOf<[Index, VectorOfNonZeroRankOf<[Index]>]>:$result);
  let assemblyFormat = "$index `,` $size attr-dict `:` type($index)";
}

//===----------------------------------------------------------------------===//
// Computations that take several passes
//===----------------------------------------------------------------------===//

def Ingot_SoftmaxOp : Ingot_Op<"softmax", [Pure,
    AllTypesMatch<["input", "result"]>]> {
  let summary = "Softmax, or its logarithm, along one axis";
  let description = [{
    With `m` the maximum of a row and `s` the sum of `exp(x - m)` over it, gives
    `exp(x - m) / s`, or `x - m - log(s)` with `log`. Types narrower than f32 are
    computed in f32. A row that holds NaN or +inf, or only -inf, gives NaN.

    `given` the `exponentials` of an `ingot.summarize` of its input, the op has
    the same value, but reads a row only once and in any order.

    ```mlir
    %p = ingot.softmax %scores axis 2 : tensor<4x384x384xf32>
    ```
  }];
  let arguments = (ins Ingot_FloatTensor:$input, I64Attr:$axis, UnitAttr:$log,
                       Variadic<Ingot_FloatTensor>:$summary);
  let results = (outs Ingot_FloatTensor:$result);
  let builders = [OpBuilder<(ins "Value":$input, "uint64_t":$axis,
                                 CArg<"bool", "false">:$log), [{
    build($_builder, $_state, input.getType(), input, axis, log, ValueRange());
  }]>];
  let assemblyFormat = [{
    (`log` $log^)? $input `axis` $axis
    (`given` `(` $summary^ `:` type($summary) `)`)? attr-dict `:` type($input)
  }];
  let extraClassDeclaration = [{
    Statistics getStatistics() { return Statistics::Exponentials; }
  }];
  let hasVerifier = 1;
}

def Ingot_NormOp : Ingot_Op<"norm", [Pure,
    AllTypesMatch<["input", "result"]>]> {
  let summary = "Layer or RMS normalisation along one axis";
  let description = [{
    Gives `d / sqrt(mean(d * d) + epsilon)`. With `centered`, `d` is
    `x - mean(x)`, as in layer normalisation; without, it is `x`, as in RMS
    normalisation. A scale and a bias are ordinary elementwise ops after it.
    Types narrower than f32 are computed in f32.

    `given` an `ingot.summarize` of its input, of `moments` if it is centered and
    otherwise of `squares`, the op has the same value, but reads a row only once
    and in any order.

    ```mlir
    %y = ingot.norm centered %x axis 1 epsilon 1.0e-5 : tensor<?x768xf32>
    ```
  }];
  let arguments = (ins Ingot_FloatTensor:$input, I64Attr:$axis,
                       F64Attr:$epsilon, UnitAttr:$centered,
                       Variadic<Ingot_FloatTensor>:$summary);
  let results = (outs Ingot_FloatTensor:$result);
  let builders = [OpBuilder<(ins "Value":$input, "uint64_t":$axis,
                                 "APFloat":$epsilon,
                                 CArg<"bool", "false">:$centered), [{
    build($_builder, $_state, input.getType(), input, axis, epsilon, centered,
          ValueRange());
  }]>];
  let assemblyFormat = [{
    (`centered` $centered^)? $input `axis` $axis `epsilon` $epsilon
    (`given` `(` $summary^ `:` type($summary) `)`)? attr-dict `:` type($input)
  }];
  let extraClassDeclaration = [{
    Statistics getStatistics() {
      return getCentered() ? Statistics::Moments : Statistics::Squares;
    }
  }];
  let hasVerifier = 1;
}

def Ingot_SummarizeOp : Ingot_Op<"summarize", [Pure]> {
  let summary = "What a softmax or a norm needs to know of each chunk of a row";
  let description = [{
    Cuts each row into consecutive chunks of about equal length, and gives a few
    numbers for each. The results have the input's shape, except that `axis`
    counts chunks; `chunks` gives that size if it is dynamic. They are f32, or
    f64 if the input is.

    | Statistics | Results |
    |---|---|
    | `exponentials` | `m`, the maximum or else the lowest finite number; the sum of `exp(x - m)` |
    | `squares` | The sum of `x * x` |
    | `moments` | The count; `m`, which is near the mean; the sum of `x - m`; the sum of its squares |

    The statistics of a whole row follow from these wherever the cuts lie, so
    each target chooses them. It may leave a chunk empty.

    ```mlir
    %max, %sum = ingot.summarize exponentials %x axis 1
        : tensor<1x1048576xf32> -> tensor<1x64xf32>, tensor<1x64xf32>
    %p = ingot.softmax %x axis 1
        given(%max, %sum : tensor<1x64xf32>, tensor<1x64xf32>)
        : tensor<1x1048576xf32>
    ```
  }];
  let arguments = (ins Ingot_FloatTensor:$input, I64Attr:$axis,
                       Ingot_StatisticsAttr:$statistics,
                       Optional<Index>:$chunks);
  let results = (outs Variadic<Ingot_FloatTensor>:$summary);
  let builders = [OpBuilder<(ins "Value":$input, "uint64_t":$axis,
                                 "Statistics":$statistics,
                                 "OpFoldResult":$chunks)>];
  let assemblyFormat = [{
    $statistics $input `axis` $axis (`chunks` $chunks^)? attr-dict
    `:` type($input) `->` type($summary)
  }];
  let hasVerifier = 1;
}

def Ingot_AttentionOp : Ingot_Op<"attention", [Pure, SingleBlock]> {
  let summary = "A softmax over dot products, which weighs a set of values";
  let description = [{
    `query` is `[B..., M, D]`, `key` is `[B..., L, D]`, `value` is `[B..., L, E]`
    and the result is `[B..., M, E]`. Each of `extras` is `[B..., M, L]`; views
    broadcast them. The region takes the dot product of a query and a key, and
    one element of each extra, and yields the score. The result is the softmax
    of the scores along `L`, times `value`. With `nan_as_zero`, a row whose
    softmax is NaN, such as one that is wholly masked, has weights of zero.

    The region takes and yields f32, or f64 if the operands are f64.

    ```mlir
    %o = ingot.attention %q, %k, %v extras(%mask : tensor<4x8x8xf32>) {
    ^bb0(%product: f32, %bias: f32):
      %score = arith.addf %product, %bias : f32
      ingot.yield %score : f32
    } : tensor<4x8x32xf32>, tensor<4x8x32xf32>, tensor<4x8x16xf32>
        -> tensor<4x8x16xf32>
    ```
  }];
  let arguments = (ins Ingot_FloatTensor:$query, Ingot_FloatTensor:$key,
                       Ingot_FloatTensor:$value,
                       Variadic<AnyRankedTensor>:$extras,
                       UnitAttr:$nan_as_zero);
  let results = (outs Ingot_FloatTensor:$result);
  let regions = (region SizedRegion<1>:$score);
  let assemblyFormat = [{
    (`nan_as_zero` $nan_as_zero^)?
    $query `,` $key `,` $value (`extras` `(` $extras^ `:` type($extras) `)`)?
    $score attr-dict `:` type($query) `,` type($key) `,` type($value)
    `->` type($result)
  }];
  let hasRegionVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def Ingot_FusedOp : Ingot_Op<"fused", [RecursiveMemoryEffects, SingleBlock,
    NoRegionArguments]> {
  let summary = "Ops that will run as one kernel";
  let description = [{
    Holds at most one anchor (a reduction, a softmax, a norm or an attention)
    with its elementwise neighbours and the views that they read through. Only
    the yielded values reach memory. The region uses values from outside freely.
    A result may be inserted into some columns of a matrix. A chain holds other
    `ingot.fused` ops instead.

    ```mlir
    %p = ingot.fused {
      %0 = ingot.softmax %x axis 1 : tensor<4x10xf32>
      ingot.yield %0 : tensor<4x10xf32>
    } : tensor<4x10xf32>
    ```
  }];
  let arguments = (ins OptionalAttr<Ingot_ScheduleAttr>:$schedule);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat =
      "(`schedule` $schedule^)? $region attr-dict `:` type($results)";
  let hasRegionVerifier = 1;
}

def Ingot_YieldOp : Ingot_Op<"yield", [Pure, ReturnLike, Terminator,
    ParentOneOf<["AttentionOp", "BatchOp", "BatchWriteOp", "FusedOp"]>]> {
  let summary = "Ends a region of another op of the dialect";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Ingot_DispatchOp : Ingot_Op<"dispatch", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A call of a kernel, with explicit destinations";
  let description = [{
    The kernel reads `ins` and overwrites `outs`, which overlap nothing else. It
    sees each tensor or buffer as a flat run of elements, so shapes need not
    match its signature. Each tensor among `outs` gives its shape to one result.
    One that the enclosing `scf.for` carries is updated in place, and may have no
    other reader. One that another dispatch gave keeps the elements that the
    kernel does not write; only those may be read through `ins`.

    With `tasks`, the kernel is a function of a range of tasks, and any workers
    may share `[0, tasks)` between them. With fewer than `min_parallel` tasks
    that costs more than it saves.

    ```mlir
    %y = ingot.dispatch @softmax_0 tasks(%rows) ins(%x : tensor<?x10xf32>)
        outs(%empty : tensor<?x10xf32>) -> tensor<?x10xf32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Optional<Index>:$tasks,
                       Variadic<AnyType>:$inputs, Variadic<AnyShaped>:$outputs,
                       DefaultValuedAttr<I64Attr, "2">:$min_parallel);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $kernel (`tasks` `(` $tasks^ `)`)? (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)` attr-dict (`->` type($results)^)?
  }];
  let hasVerifier = 1;
}

include "ingot/Dialect/BatchOps.td"

#endif // INGOT_DIALECT_INGOTOPS_TD
