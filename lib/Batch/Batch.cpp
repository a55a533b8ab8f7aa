//===- Batch.cpp - Choose what runs from a table --------------------------===//

#include "Batcher.h"
#include "ingot/Batch/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_BATCHPASS
#include "ingot/Batch/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

/// A computed piece saves a dispatch, a temporary and a copy, so a few repay
/// the table. A copied piece, or an op that would have written in place anyway,
/// only saves code.
static constexpr int64_t kMinComputedPieces = 4;
static constexpr size_t kMinOtherPieces = 16;

/// The fewest results that a formula must have, on average, to save code.
static constexpr size_t kMinResultsPerFormula = 4;

/// Each contiguous run that a piece writes costs compile time, and may cut a
/// sheet out of another piece. With more than this, a piece repays a dispatch.
static constexpr int64_t kMaxRunsPerPiece = 1024;

/// A GPU's launch has room for 511 operands. The rest are left for the table,
/// the constants, and the results of earlier batches.
static constexpr size_t kMaxTensorsOfALaunch = 448;

static bool hasFewRuns(const Output &output) {
  int64_t runs = 0;
  for (const Piece &piece : output.pieces) {
    View to = piece.to.coalesce();
    bool hasRows = to.getRank() != 0 && to.strides.back() == 1;
    runs +=
        piece.getNumElements() / (hasRows ? to.sizes.back().getFactor() : 1);
  }
  return runs <= kMaxRunsPerPiece * std::ssize(output.pieces);
}

/// Returns whether `output` is reason enough for a batch.
static bool repaysBatch(const Batcher &batcher, const Output &output) {
  if (!hasFewRuns(output))
    return false;
  return output.pieces.size() >= kMinOtherPieces ||
         llvm::count_if(output.pieces, [&](const Piece &piece) {
           return batcher.isComputed(piece);
         }) >= kMinComputedPieces;
}

/// Returns whether `outputs` are, if only together.
static bool repayBatch(const Batcher &batcher, ArrayRef<Output> outputs) {
  if (llvm::any_of(outputs,
                   [&](const Output &o) { return repaysBatch(batcher, o); }))
    return true;
  DenseSet<llvm::hash_code> formulas;
  size_t pieces = 0;
  for (const Output &output : outputs) {
    pieces += output.pieces.size();
    for (const Piece &piece : output.pieces)
      formulas.insert(hashCode(batcher.getJob(piece).code));
  }
  return pieces >=
         std::max(kMinOtherPieces, kMinResultsPerFormula * formulas.size());
}

/// Returns whether `output` would take a kernel of its own for little work.
static bool isSmallWork(const Batcher &batcher, const Output &output) {
  if (output.pieces.empty() || !hasFewRuns(output) ||
      !llvm::all_of(output.pieces, [](const Piece &p) { return p.isSmall(); }))
    return false;
  const Piece &piece = output.pieces.front();
  return piece.from != output.use || batcher.isComputed(piece) ||
         !View::of(piece.from->get()).isReshape();
}

/// Cuts `outputs` into groups that each take at most `limit` tensors, unless
/// that is 0. An output that takes more by itself is in none.
static SmallVector<SmallVector<Output, 0>, 1>
groupByOperands(const Batcher &batcher, ArrayRef<Output> outputs,
                size_t limit) {
  SmallVector<SmallVector<Output, 0>, 1> groups;
  DenseSet<Value> taken;
  for (const Output &output : outputs) {
    DenseSet<Value> operands =
        limit == 0 ? DenseSet<Value>() : batcher.findOperands(output);
    if (operands.size() > limit)
      continue;
    taken.insert_range(operands);
    if (groups.empty() || taken.size() > limit) {
      groups.emplace_back();
      taken = operands;
    }
    groups.back().push_back(output);
  }
  return groups;
}

/// Gives each of `assembled`, which are in the block's order, a batch if it
/// repays one. Many small ones are themselves blocks, and wait for their
/// readers.
static LogicalResult batchAssembled(Batcher &batcher,
                                    ArrayRef<Output> assembled,
                                    size_t maxTensors) {
  auto isBlock = [&](const Output &output) {
    return output.pieces.size() < kMinOtherPieces &&
           product(getShape(output.tensor)).getFactor() <= kMaxSmallElements &&
           !output.pieces.empty() && batcher.staysInJobs(output.tensor);
  };
  SmallVector<bool> areBlocks = llvm::map_to_vector(assembled, isBlock);
  bool areMany =
      std::cmp_greater_equal(llvm::count(areBlocks, true), kMinStoredTensors);
  for (auto [output, waits] : llvm::zip_equal(assembled, areBlocks)) {
    if (areMany && waits)
      batcher.offer(output);
    else if (repaysBatch(batcher, output) &&
             !groupByOperands(batcher, output, maxTensors).empty() &&
             failed(batcher.replace(output, output.tensor.getDefiningOp())))
      return failure();
  }
  return success();
}

static LogicalResult batchBlock(Block &block, size_t maxTensors) {
  Disassembler disassembler;
  SmallVector<Output, 0> returned;
  for (OpOperand &use : block.getTerminator()->getOpOperands())
    if (auto type = dyn_cast<RankedTensorType>(use.get().getType());
        type && type.hasStaticShape() && hasVectorizableElements(type) &&
        isStatic(View::of(use.get())))
      returned.push_back({use.get(), &use, disassembler.getPieces(use)});
  SmallVector<Output, 0> assembled;
  for (Operation &op : llvm::reverse(block))
    if (!disassembler.hasSeen(&op) && isAssembly(&op))
      assembled.push_back(
          {op.getResult(0), nullptr, disassembler.getPieces(&op)});
  std::reverse(assembled.begin(), assembled.end());

  // Most models end here, before anything has looked at their computations.
  int64_t most = 0;
  for (const Output &output : returned)
    most += std::ssize(output.pieces);
  for (const Output &output : assembled)
    most = std::max<int64_t>(most, std::ssize(output.pieces));
  if (most < kMinComputedPieces)
    return success();

  Batcher batcher(block);
  if (failed(batchAssembled(batcher, assembled, maxTensors)))
    return failure();
  llvm::erase_if(returned, [&](const Output &output) {
    return !repaysBatch(batcher, output) && !isSmallWork(batcher, output);
  });
  if (repayBatch(batcher, returned))
    for (ArrayRef<Output> group :
         groupByOperands(batcher, returned, maxTensors))
      if (failed(batcher.replace(group, block.getTerminator())))
        return failure();

  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
  return success();
}

namespace {
struct BatchPass : ingot::impl::BatchPassBase<BatchPass> {
  void runOnOperation() override {
    if (!getOperation().getBody().hasOneBlock())
      return;
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target) ||
        failed(batchBlock(getOperation().front(),
                          target->isGpu() ? kMaxTensorsOfALaunch : 0)))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    for (auto batch : getOperation().getOps<BatchOp>())
      eliminateCommonSubExpressions(rewriter, dominance, batch);
  }
};
} // namespace
