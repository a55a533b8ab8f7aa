//===- Passes.td - Passes that choose schedules ------------*- tablegen -*-===//

#ifndef INGOT_SCHEDULE_PASSES_TD
#define INGOT_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SchedulePass : Pass<"ingot-schedule", "::mlir::func::FuncOp"> {
  let summary = "Choose the lowering and the tile sizes of each `ingot.fused`";
  let description = [{
    Records the choice as an `#ingot.schedule`, and changes nothing else. The
    choice follows from the strides of the operands and from the module's
    `ingot.target`, never from the number of threads. A schedule that is already
    there stays.
  }];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

def PackWeightsPass : Pass<"ingot-pack-weights", "::mlir::func::FuncOp"> {
  let summary = "Lay out each contraction's weight as its register tile reads it";
  let description = [{
    A weight that a scheduled contraction loads as vectors is replaced by one
    with the `#ingot.panels` encoding, so that the inner loop reads consecutive
    addresses. No bytes move until the output is written, unless strides cannot say
    the order in which the contraction reads them. A window's filter is only
    transposed, so that the lanes of a vector lie side by side.

    If the weight is the transpose of a table that is otherwise only looked up by
    rows, as tied embeddings are, the lookups read the panels too, through a view
    of their storage. The table is then stored once.
  }];
  let dependentDialects = ["::mlir::ingot::IngotDialect"];
}

#endif // INGOT_SCHEDULE_PASSES_TD
