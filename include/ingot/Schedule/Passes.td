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

def ScheduleWinogradPass
    : Pass<"ingot-schedule-winograd", "::mlir::func::FuncOp"> {
  let summary = "Choose Winograd's algorithm for the convolutions that it speeds up";
  let description = [{
    On x86, estimates the cycles of an f32 convolution with a constant filter
    for each size of patch that the error bound allows. If the best is clearly
    below a contraction's, the `ingot.fused` gets a `winograd` schedule, and its
    reduction loops are reordered so that `ingot-pack-weights` puts the taps of
    each channel together. The filter keeps its values and its size.

    A product that is marked `ingot.direct` is left alone, as is a group that
    has a schedule.

    ```mlir
    // 14x14 pixels, 256 channels and filters, 3x3 taps.
    ingot.fused schedule <kind = winograd, vector_loop = 2, lanes = 8, vectors = 2,
        row_loop = 0, rows = 6, unroll = 4, task_rows = 16, task_columns = 32,
        prefetch = true, task_depth = 32, patch_height = 4, patch_width = 4> {...}
    ```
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
