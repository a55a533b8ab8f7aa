//===- SplitReductions.cpp - Cut long rows into chunks --------------------===//

#include "Replacement.h"
#include "Splits.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "ingot/Split/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct SplitReductionsPass
    : ingot::impl::SplitReductionsPassBase<SplitReductionsPass> {
  using Base::Base;

  void runOnOperation() override {
    SplitReductionsPassOptions options{chunk, maxChunks, enoughRows,
                                       cacheBytes};
    if (std::min({options.chunk, options.maxChunks, options.enoughRows}) < 1) {
      emitError(getOperation().getLoc(),
                "expected a positive chunk, max-chunks and enough-rows");
      return signalPassFailure();
    }
    visitGroups(getOperation(), [&](FusedOp fused, const Nest &nest) {
      std::optional<Chunking> chunking = Chunking::of(nest, options);
      if (!chunking)
        return false;
      Location loc = fused.getLoc();
      return replaceGroup(
          fused, [&](OpBuilder &b) { return chunking->buildCondition(b, loc); },
          [&](OpBuilder &b) {
            return nest.init ? splitSums(b, loc, nest, *chunking)
                             : splitRows(b, loc, nest, *chunking);
          });
    });
  }
};
} // namespace
