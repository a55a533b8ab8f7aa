//===- Passes.td - Passes of the pipeline itself -----------*- tablegen -*-===//

#ifndef INGOT_PIPELINE_PASSES_TD
#define INGOT_PIPELINE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ForkLevelsPass : Pass<"ingot-fork-levels", "::mlir::ModuleOp"> {
  let summary = "Give each level of a fleet its own copy of the model";
  let description = [{
    If the target is `x86-64`, replaces the contents of the module with one copy
    of it for each level, the best first. The stages that follow run on each copy
    as they would for that target alone.

    ```mlir
    module attributes {ingot.target = "x86-64"} {
      module attributes {ingot.target = "x86-64-v4"} { func.func @main ... }
      module attributes {ingot.target = "x86-64-v3"} { func.func @main ... }
    }
    ```
  }];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

def RecordStagePass : Pass<"ingot-record-stage", "::mlir::ModuleOp"> {
  let summary = "Note on the module that it has been through a stage";
  let description = [{
    Sets `ingot.stage`, after which `ingot compile` resumes. Every stage ends
    with this pass, so IR that `ingot-opt` has taken further resumes further on.
  }];
  let options = [Option<"stage", "stage", "std::string", "", "The stage's name">];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

#endif // INGOT_PIPELINE_PASSES_TD
