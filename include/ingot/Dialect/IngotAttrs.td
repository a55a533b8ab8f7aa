//===- IngotAttrs.td - Attributes of the ingot dialect -----*- tablegen -*-===//

#ifndef INGOT_DIALECT_INGOTATTRS_TD
#define INGOT_DIALECT_INGOTATTRS_TD

include "ingot/Dialect/IngotDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

class Ingot_Attr<string name, string attrMnemonic>
    : AttrDef<Ingot_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class Ingot_Int<int value>
    : DefaultValuedParameter<"int64_t", !cast<string>(value)>;

//===----------------------------------------------------------------------===//
// Weights
//===----------------------------------------------------------------------===//

def Ingot_FileBytesAttr : Ingot_Attr<"FileBytes", "file_bytes"> {
  let summary = "A range of bytes in a weights file";
  let description = [{
    `file` is relative to the folder of the IR that mentions it.

    ```mlir
    #ingot.file_bytes<file = "model.weights", offset = 64, size = 4096>
    ```
  }];
  let parameters = (ins "StringAttr":$file, "int64_t":$offset, "int64_t":$size);
}

def Ingot_PanelsAttr : Ingot_Attr<"Panels", "panels"> {
  let summary = "The layout of a weight that is packed for a register tile";
  let description = [{
    As the encoding of a tensor type, says that the last axis is cut into
    panels of `width` elements, and that the panel's index is outermost: a
    `KxN` tensor is stored as `[ceil(N / width)][K][width]`. Zeros fill the last
    panel. With a `group`, so many neighbours along the axis before the last lie
    together, for an instruction that takes them at once:
    `[ceil(N / width)][ceil(K / group)][width][group]`.

    ```mlir
    tensor<512x128xf32, #ingot.panels<width = 16>>
    ```
  }];
  let parameters = (ins "int64_t":$width, Ingot_Int<1>:$group);
  let builders = [AttrBuilder<(ins "int64_t":$width), [{
    return $_get($_ctxt, width, 1);
  }]>];
  let genVerifyDecl = 1;
}

def Ingot_WeightAttr : Ingot_Attr<"Weight", "weight"> {
  let summary = "Constant elements, and how to arrange them in the output";
  let description = [{
    `data` holds the model's own bytes, as a `dense`, `dense_resource` or
    `#ingot.file_bytes` attribute. Element `[i, j, ...]` of the weight is element
    `offset + i * strides[0] + j * strides[1] + ...` of `data`; without `strides`
    the order is row-major. So a weight is transposed, sliced and packed by
    changing this attribute, and its bytes move once, as the output is written.

    ```mlir
    #ingot.weight<type = tensor<3x2xf32>, data = dense_resource<fc> : tensor<6xf32>,
                  strides = [1, 3]>
    ```
  }];
  let parameters = (ins "RankedTensorType":$type, "Attribute":$data,
                        Ingot_Int<0>:$offset,
                        OptionalParameter<"DenseI64ArrayAttr">:$strides);
  let genVerifyDecl = 1;
}

//===----------------------------------------------------------------------===//
// The model's interface
//===----------------------------------------------------------------------===//

def Ingot_DimensionAttr : Ingot_Attr<"Dimension", "dimension"> {
  let summary = "A size that the caller chooses at run time";
  let description = [{
    Both bounds are inclusive. A `high` of -1 means that there is none.
  }];
  let parameters = (ins "StringAttr":$name, Ingot_Int<0>:$low,
                        Ingot_Int<-1>:$high);
}

def Ingot_PortAttr : Ingot_Attr<"Port", "port"> {
  let summary = "An input or output of the model";
  let description = [{
    `type` is the tensor type that the caller sees, with its signedness or
    quantisation. For an input, `dimensions` has one entry for each dynamic axis,
    in order: the index of the interface's dimension that gives its size.
  }];
  let parameters = (ins "StringAttr":$name, "RankedTensorType":$type,
                        OptionalParameter<"DenseI64ArrayAttr">:$dimensions);
}

def Ingot_InterfaceAttr : Ingot_Attr<"Interface", "interface"> {
  let summary = "What the caller of a model sees";
  let description = [{
    Three arrays, of `#ingot.port`, `#ingot.port` and `#ingot.dimension`. The
    importer records them on the module, where they outlive the signature of the
    entry function.
  }];
  let parameters = (ins "ArrayAttr":$inputs, "ArrayAttr":$outputs,
                        "ArrayAttr":$dimensions);
  let genVerifyDecl = 1;
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

def Ingot_Statistics : I32Enum<"Statistics", "what summarizes a row", [
    I32EnumCase<"Exponentials", 0, "exponentials">,
    I32EnumCase<"Squares", 1, "squares">,
    I32EnumCase<"Moments", 2, "moments">]> {
  let cppNamespace = "::mlir::ingot";
}

def Ingot_StatisticsAttr
    : EnumAttr<Ingot_Dialect, Ingot_Statistics, "statistics">;

//===----------------------------------------------------------------------===//
// Schedules
//===----------------------------------------------------------------------===//

def Ingot_KernelKind : I32Enum<"KernelKind", "the lowering of a kernel", [
    I32EnumCase<"Generic", 0, "generic">,
    I32EnumCase<"Elementwise", 1, "elementwise">,
    I32EnumCase<"Assembly", 2, "assembly">,
    I32EnumCase<"Contraction", 3, "contraction">,
    I32EnumCase<"Window", 4, "window">,
    I32EnumCase<"Row", 5, "row">,
    I32EnumCase<"Attention", 6, "attention">,
    I32EnumCase<"Batch", 7, "batch">,
    I32EnumCase<"Winograd", 8, "winograd">,
    I32EnumCase<"Chain", 9, "chain">]> {
  let cppNamespace = "::mlir::ingot";
}

def Ingot_ScheduleAttr : Ingot_Attr<"Schedule", "schedule"> {
  let summary = "Every decision that tiling applies to a kernel";
  let description = [{
    A register tile is `rows` iterations of the loop `row_loop` by `vectors`
    vectors of `lanes` iterations of the loop `vector_loop`. A loop of -1 is
    absent. One turn of the reduction loop takes `unroll` steps. A softmax with
    `rows` above 1 scales each row while it exponentiates the next.

    One task covers `task_rows` by `task_columns` iterations of the same two
    loops. With `by_columns`, consecutive tasks share their columns, and not
    their rows. With `pack`, a task first copies the operand that it reads by
    vectors into scratch. With `prefetch`, each tile fetches the lines of its
    results, and a share of the weights that come next; such a softmax fetches
    its next row.

    One instruction takes `group` terms of a sum for each lane. Weights are
    packed in panels of `panel_width` columns, which divides the tile's width; 0
    means that width.

    A `winograd` kernel computes patches of `patch_height` by `patch_width`
    results. Its rows are those patches, and it transforms `task_depth` channels
    of the filter at a time.

    A `chain` holds several scheduled groups, and a task is `task_rows` rows of
    the last one.

    On a GPU a task is a block of `threads` threads, each with a register tile of
    its own, and a vector is what a thread moves in one access.

    ```mlir
    #ingot.schedule<kind = contraction, vector_loop = 1, lanes = 8, vectors = 2,
                    row_loop = 0, rows = 6, unroll = 4, task_rows = 6,
                    task_columns = 128>
    ```
  }];
  let parameters = (ins EnumParameter<Ingot_KernelKind>:$kind,
                        Ingot_Int<-1>:$vector_loop, Ingot_Int<1>:$lanes,
                        Ingot_Int<1>:$vectors, Ingot_Int<-1>:$row_loop,
                        Ingot_Int<1>:$rows, Ingot_Int<1>:$unroll,
                        Ingot_Int<1>:$task_rows, Ingot_Int<1>:$task_columns,
                        DefaultValuedParameter<"bool", "false">:$by_columns,
                        DefaultValuedParameter<"bool", "false">:$pack,
                        DefaultValuedParameter<"bool", "false">:$prefetch,
                        Ingot_Int<1>:$threads, Ingot_Int<1>:$group,
                        Ingot_Int<0>:$panel_width, Ingot_Int<0>:$task_depth,
                        Ingot_Int<1>:$patch_height, Ingot_Int<1>:$patch_width);
  let builders = [AttrBuilder<(ins "KernelKind":$kind), [{
    return $_get($_ctxt, kind, -1, 1, 1, -1, 1, 1, 1, 1, false, false, false,
                 1, 1, 0, 0, 1, 1);
  }]>];
  let genVerifyDecl = 1;
}

def Ingot_VectorAttr : Ingot_Attr<"Vector", "vector"> {
  let summary = "How to vectorize a `linalg.generic` of register-tile size";
  let description = [{
    The loop `loop` advances by `vectors` vectors of `lanes` iterations. Every
    other parallel loop is unrolled. The innermost reduction loop is unrolled
    `unroll` times, over `interleave` independent sets of accumulators. If `block`
    is not 0, its sums start afresh after so many iterations and are then added
    up, which bounds the rounding error of a long sum. One instruction takes
    `group` steps.

    With `prefetch`, the last input is not read, but its line is fetched once a
    turn. With `spread`, the steps of a turn come from parts of the loop that
    are far apart, so that memory serves several streams at once.

    ```mlir
    #ingot.vector<loop = 1, lanes = 8, vectors = 2, unroll = 4>
    ```
  }];
  let parameters = (ins "int64_t":$loop, "int64_t":$lanes,
                        Ingot_Int<1>:$vectors, Ingot_Int<1>:$unroll,
                        Ingot_Int<1>:$interleave, Ingot_Int<0>:$block,
                        Ingot_Int<1>:$group,
                        DefaultValuedParameter<"bool", "false">:$prefetch,
                        DefaultValuedParameter<"bool", "false">:$spread);
  let genVerifyDecl = 1;
}

#endif // INGOT_DIALECT_INGOTATTRS_TD
