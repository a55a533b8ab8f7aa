//===- Passes.td - Passes of the pipeline itself -----------*- tablegen -*-===//

#ifndef INGOT_PIPELINE_PASSES_TD
#define INGOT_PIPELINE_PASSES_TD

include "mlir/Pass/PassBase.td"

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
