//===- SplitConcats.cpp - A wide concatenation becomes a tree -------------===//

#include "ingot/Fuse/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SPLITCONCATSPASS
#include "ingot/Fuse/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns a concatenation for each run of `width` of `pieces`.
static SmallVector<Value> concatenateRuns(tensor::ConcatOp op,
                                          ValueRange pieces, size_t width) {
  OpBuilder b(op);
  SmallVector<Value> runs;
  for (size_t start = 0; start < pieces.size(); start += width) {
    ValueRange run = pieces.drop_front(start).take_front(width);
    runs.push_back(run.size() == 1 ? run.front()
                                   : tensor::ConcatOp::create(
                                         b, op.getLoc(), op.getDim(), run));
  }
  return runs;
}

namespace {
struct SplitConcatsPass : ingot::impl::SplitConcatsPassBase<SplitConcatsPass> {
  using Base::Base;

  void runOnOperation() override {
    size_t width = std::max<size_t>(maxInputs, 2);
    getOperation().walk([&](tensor::ConcatOp op) {
      while (op.getInputs().size() > width)
        op.getInputsMutable().assign(
            concatenateRuns(op, op.getInputs(), width));
    });
  }
};
} // namespace
