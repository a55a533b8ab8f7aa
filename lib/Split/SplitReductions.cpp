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
static constexpr SplitReductionsPassOptions kGpuOptions = {
    // Four loads of 16 bytes in flight for each thread.
    .chunk = 4096,
    // Every block of a second phase merges these: two for each thread.
    .maxChunks = 512,
    .enoughRows = 256,
    // About twice the blocks that run at once.
    .enoughChunks = 2048,
    // The rows that stream at once, one on each multiprocessor, share 50 MB.
    .cacheBytes = int64_t{512} * 1024};

namespace {
struct SplitReductionsPass
    : ingot::impl::SplitReductionsPassBase<SplitReductionsPass> {
  using Base::Base;

  SplitReductionsPassOptions getOptions(const Target &target) const {
    auto get = [&](const Option<int64_t> &option, int64_t onGpu) {
      return target.isGpu() && !option.hasValue() ? onGpu : option.getValue();
    };
    return {get(chunk, kGpuOptions.chunk),
            get(maxChunks, kGpuOptions.maxChunks),
            get(enoughRows, kGpuOptions.enoughRows),
            get(enoughChunks, kGpuOptions.enoughChunks),
            get(cacheBytes, kGpuOptions.cacheBytes)};
  }

  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    SplitReductionsPassOptions options = getOptions(*target);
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
