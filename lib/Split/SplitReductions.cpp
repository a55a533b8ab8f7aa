//===- SplitReductions.cpp - Cut long rows into chunks --------------------===//

#include "Replacement.h"
#include "Splits.h"
#include "ingot/Target/Target.h"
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

/// For a device of 132 multiprocessors, each of which runs up to eight blocks
/// of 256 threads.
static constexpr SplitReductionsPassOptions kGpuRowOptions = {
    // Four loads of 16 bytes in flight for each thread.
    .chunk = 4096,
    // Every block of a second phase merges these: two for each thread.
    .maxChunks = 512,
    .enoughRows = 256,
    // About twice the blocks that run at once.
    .enoughChunks = 2048,
    // The rows that stream at once, one on each multiprocessor, share 50 MB.
    .cacheBytes = int64_t{512} * 1024};

/// A plain reduction is so quick that a second launch pays only later, and a
/// block of 1024 threads on every other multiprocessor keeps memory busy.
static constexpr SplitReductionsPassOptions kGpuSumOptions = {
    .chunk = 16384, .maxChunks = 512, .enoughRows = 64};

namespace {
struct SplitReductionsPass
    : ingot::impl::SplitReductionsPassBase<SplitReductionsPass> {
  using Base::Base;

  /// Returns the options that are given, and for the rest those of `others`.
  SplitReductionsPassOptions
  getOptions(const SplitReductionsPassOptions &others) const {
    auto get = [](const Option<int64_t> &option, int64_t other) {
      return option.hasValue() ? option.getValue() : other;
    };
    return {get(chunk, others.chunk), get(maxChunks, others.maxChunks),
            get(enoughRows, others.enoughRows),
            get(enoughChunks, others.enoughChunks),
            get(cacheBytes, others.cacheBytes)};
  }

  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    SplitReductionsPassOptions options = getOptions({});
    if (std::min({options.chunk, options.maxChunks, options.enoughRows}) < 1) {
      emitError(getOperation().getLoc(),
                "expected a positive chunk, max-chunks and enough-rows");
      return signalPassFailure();
    }
    visitGroups(getOperation(), [&](FusedOp fused, const Nest &nest) {
      if (target->isGpu())
        options = getOptions(nest.init ? kGpuSumOptions : kGpuRowOptions);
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
