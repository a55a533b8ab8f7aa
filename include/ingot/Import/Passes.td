//===- Passes.td - From a model to linalg ------------------*- tablegen -*-===//

#ifndef INGOT_IMPORT_PASSES_TD
#define INGOT_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

def SelectEntryPass : Pass<"ingot-select-entry", "ModuleOp"> {
  let summary = "Leave the model's entry as the only function, `@main`";
  let description = [{
    The entry is `@main`, or else the only public function. Its calls are
    inlined. The other functions are erased, and so are globals that it does not
    use, and the module's attributes that belong to other tools.

    ```mlir
    func.func @forward(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = call @layer(%x) : (tensor<4xf32>) -> tensor<4xf32>
    // becomes
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %0 = tosa.tanh %x : (tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
}

def DeclareInterfacePass : Pass<"ingot-declare-interface", "ModuleOp"> {
  let summary = "Record the inputs, outputs and dimensions of `@main`";
  let description = [{
    Sets `ingot.interface` on the module, and drops the attributes of `@main`
    that it replaces. A port without a name in the model is called `inputN` or
    `outputN`. Each dynamic axis of an input is a dimension called
    `INPUT.AXIS`. One that is fixed becomes part of the argument's type. An
    output of unknown rank has no axes until `ingot-refine-shapes` finds them.

    `onnx.dimensions` on an argument names its dynamic axes, and axes of one
    name are one dimension. `onnx.unsigned` makes a signless port unsigned, and
    `tfl.quantized` gives it a quantised type. `tfl.stored_shape` has the sizes
    for a call that gives none, which the module keeps as `ingot.stored_sizes`.

    ```mlir
    // With dimensions=input0.0=8
    func.func @main(%x: tensor<?x4xf32>)
    // becomes
    func.func @main(%fixed: tensor<8x4xf32>)
      %x = tensor.cast %fixed : tensor<8x4xf32> to tensor<?x4xf32>
    ```
  }];
  let options = [
    ListOption<"dimensions", "dimensions", "std::string",
               "Dimensions to fix, as NAME=N, or to bound, as NAME=LOW:HIGH">
  ];
  let dependentDialects = ["IngotDialect", "tensor::TensorDialect"];
}

def CheckModelPass : Pass<"ingot-check-model", "ModuleOp"> {
  let summary = "Refuse the ops and types that no later pass handles";
  let description = [{
    Changes nothing. One error lists every kind of op that cannot be compiled,
    so that a user need not find them one at a time.

    ```
    error: the model has ops that cannot be compiled: tosa.custom (2), tosa.variable_read (1)
    ```
  }];
}

def DropSignednessPass : Pass<"ingot-drop-signedness", "func::FuncOp"> {
  let summary = "Replace signed, unsigned and quantised types by signless ones";
  let description = [{
    `arith` takes only signless integers. A TOSA op that read or wrote an
    unsigned type keeps that fact in the attributes that `tosa.rescale` has for
    it.

    ```mlir
    tosa.cast %x : (tensor<4xui8>) -> tensor<4xf32>
    // becomes
    tosa.cast %x {input_unsigned = true} : (tensor<4xi8>) -> tensor<4xf32>
    ```
  }];
}

def WidenIntegersPass : Pass<"ingot-widen-integers", "func::FuncOp"> {
  let summary = "Compute TOSA's i4 and i48 in the i8 and i64 that store them";
  let description = [{
    No vector holds integers of an odd width. TOSA leaves their overflow
    unpredictable, so the ops that it defines on them take the wider type, as do
    the function's arguments and results. Any other op keeps its types, behind
    a `tosa.cast`.

    ```mlir
    tosa.matmul %a, %b, %za, %zb : (...) -> tensor<1x2x3xi48>
    // becomes
    tosa.matmul %a, %b, %za, %zb : (...) -> tensor<1x2x3xi64>
    ```
  }];
  let dependentDialects = ["tosa::TosaDialect"];
}

def LowerTosaPass : Pass<"ingot-lower-tosa", "func::FuncOp"> {
  let summary = "Lower TOSA to `linalg.generic`, views and `scf`";
  let description = [{
    Expects signless integers. Sizes are inferred on the way, as expressions
    over the sizes of the arguments. Sizes that must agree and are not known to
    are compared by a `cf.assert`.

    - An op that only rearranges elements becomes an `ingot.view`.
    - An elementwise op becomes one generic. An operand whose dynamic size may
      be 1 is read through a view whose stride is 0 or 1 at run time.
    - A matrix product, convolution, pooling or reduction becomes one generic
      that accumulates into a `linalg.fill` of its identity, with its reduction
      loops last. A bias, a divisor or a narrowing is a second generic.
    - A `!tosa.shape` becomes sizes, which may be dynamic.
    - `cond_if`, `while_loop` and `scatter` become `scf`.

    ```mlir
    %t = tosa.transpose %x {perms = array<i32: 1, 0>}
        : (tensor<2x3xf32>) -> tensor<3x2xf32>
    // becomes
    %t = ingot.view %x offset [0] sizes [3, 2] strides [1, 3]
        : tensor<2x3xf32> to tensor<3x2xf32>
    ```
  }];
  let dependentDialects = [
    "IngotDialect", "affine::AffineDialect", "arith::ArithDialect",
    "cf::ControlFlowDialect", "linalg::LinalgDialect",
    "math::MathDialect", "scf::SCFDialect", "tensor::TensorDialect"
  ];
}

def RefineShapesPass : Pass<"ingot-refine-shapes", "ModuleOp"> {
  let summary = "Carry known sizes into types, and on to the model's outputs";
  let description = [{
    Folds the casts that hide a static size into the `linalg` and `tensor` ops
    that use them. Then gives each result of `@main`, and its port, every size
    that is known. Ops on static tensors, and so all constants, are left alone.

    ```mlir
    func.func @main(%x: tensor<8xf32>) -> tensor<?xf32> {
      %0 = tensor.cast %x : tensor<8xf32> to tensor<?xf32>
      return %0 : tensor<?xf32>
    // becomes
    func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
      return %x : tensor<8xf32>
    ```
  }];
  let dependentDialects = [
    "IngotDialect", "linalg::LinalgDialect", "tensor::TensorDialect"
  ];
}

#endif // INGOT_IMPORT_PASSES_TD
