//===- Batch.cpp - Choose what runs from a table --------------------------===//

#include "BatchWriter.h"
#include "Coverage.h"
#include "Pieces.h"
#include "ingot/Batch/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/TypeUtilities.h"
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
static constexpr int64_t kMinSmallJobs = 16;

/// The fewest results that a formula must have, on average, to save code.
static constexpr size_t kMinJobsPerFormula = 4;

namespace {
/// A result of a batch.
struct Output {
  /// What the result stands for, and the only use that gets it if not all do.
  Value tensor;
  OpOperand *use;
  SmallVector<Piece, 0> pieces;
};

class Batcher {
public:
  explicit Batcher(Block &block) : ops(block) {}

  bool isWorthwhile(const Output &output) const;
  bool areWorthwhile(ArrayRef<Output> outputs) const;
  bool isSmallWork(const Output &output) const;

  /// Replaces `outputs` with a batch before `position`.
  LogicalResult replace(ArrayRef<Output> outputs, Operation *position);

private:
  bool isComputed(const Piece &piece) const;
  Job getJob(const Piece &piece, int64_t output) const;
  LogicalResult storeOperands(OpBuilder &b, Location loc,
                              const std::deque<Job> &jobs);
  LogicalResult store(OpBuilder &b, Location loc, std::deque<Job> &jobs,
                      ArrayRef<Value> tensors);
  void redirect(Job &job) const;

  SmallOps ops;
  /// Where earlier batches have left the results of small ops.
  DenseMap<Value, Origin> stored;
};
} // namespace

static bool isSmallPiece(const Piece &piece) {
  return piece.getNumElements() <= kMaxSmallElements;
}

bool Batcher::isComputed(const Piece &piece) const {
  return isSmallPiece(piece) && ops.lookup(View::of(piece.from->get()).source);
}

bool Batcher::isWorthwhile(const Output &output) const {
  return std::ssize(output.pieces) >= kMinSmallJobs ||
         llvm::count_if(output.pieces, [&](const Piece &piece) {
           return isComputed(piece);
         }) >= kMinComputedPieces;
}

/// Returns whether `output` would take a kernel of its own for little work.
bool Batcher::isSmallWork(const Output &output) const {
  if (output.pieces.empty() || !llvm::all_of(output.pieces, isSmallPiece))
    return false;
  const Piece &piece = output.pieces.front();
  return piece.from != output.use || isComputed(piece) ||
         !View::of(piece.from->get()).isReshape();
}

bool Batcher::areWorthwhile(ArrayRef<Output> outputs) const {
  if (llvm::any_of(outputs, [&](const Output &o) { return isWorthwhile(o); }))
    return true;
  DenseSet<llvm::hash_code> formulas;
  size_t jobs = 0;
  for (const Output &output : outputs)
    for (const Piece &piece : output.pieces) {
      formulas.insert(hashCode(getJob(piece, 0).code));
      ++jobs;
    }
  return std::cmp_greater_equal(jobs, kMinSmallJobs) &&
         jobs >= kMinJobsPerFormula * formulas.size();
}

Job Batcher::getJob(const Piece &piece, int64_t output) const {
  return Job::of(Trace(ops, View::of(piece.from->get()), piece.to), output);
}

void Batcher::redirect(Job &job) const {
  for (Stream &stream : job.streams)
    for (Origin &origin : stream.origins)
      if (auto found = stored.find(origin.source); found != stored.end())
        origin = {found->second.source, found->second.offset + origin.offset};
}

/// Builds a batch whose `jobs` compute `tensors`, side by side in one result
/// for each type.
LogicalResult Batcher::store(OpBuilder &b, Location loc, std::deque<Job> &jobs,
                             ArrayRef<Value> tensors) {
  llvm::MapVector<Type, int64_t> sizes;
  SmallVector<Sheet, 0> sheets;
  for (auto [job, tensor] : llvm::zip_equal(jobs, tensors)) {
    auto type = cast<RankedTensorType>(tensor.getType());
    auto *entry = sizes.try_emplace(type.getElementType(), 0).first;
    job.output = entry - sizes.begin();
    job.streams.front().origins.front().offset = entry->second;
    entry->second += type.getNumElements();
    redirect(job);
    sheets.push_back(Sheet::of(job));
  }
  SmallVector<Type> types;
  for (auto [element, size] : sizes)
    types.push_back(RankedTensorType::get(size, element));
  FailureOr<BatchOp> batch =
      writeBatch(b, loc, types, formCases(std::move(sheets)));
  if (failed(batch))
    return failure();
  for (auto [job, tensor] : llvm::zip_equal(jobs, tensors))
    stored[tensor] = {batch->getResults()[job.output],
                      job.streams.front().origins.front().offset};
  return success();
}

/// Builds batches for the small ops that `jobs` read, and do not compute.
LogicalResult Batcher::storeOperands(OpBuilder &b, Location loc,
                                     const std::deque<Job> &jobs) {
  // An op's level is its distance from `jobs`. Going from the last op to the
  // first, all of its readers have raised that by the time it is reached.
  std::map<int64_t, std::pair<const SmallOp *, size_t>, std::greater<>> wanted;
  auto addOperands = [&](const Job &job, size_t level) {
    for (const Stream &stream : job.streams)
      for (const Origin &origin : stream.origins)
        if (const SmallOp *op = ops.lookup(origin.source)) {
          auto &entry = wanted[op->position];
          entry = {op, std::max(entry.second, level)};
        }
  };
  for (const Job &job : jobs)
    addOperands(job, 0);

  std::deque<std::pair<std::deque<Job>, SmallVector<Value>>> levels;
  while (!wanted.empty()) {
    auto [op, level] = wanted.extract(wanted.begin()).mapped();
    levels.resize(std::max(levels.size(), level + 1));
    View whole = View::of(op->result);
    auto &[levelJobs, tensors] = levels[level];
    levelJobs.push_back(Job::of(Trace(ops, whole, whole, op), 0));
    tensors.push_back(op->result);
    ops.forget(op->result);
    addOperands(levelJobs.back(), level + 1);
  }

  // A level of a few ops keeps its own kernels, and so must those before it.
  levels.erase(llvm::find_if(levels,
                             [](const auto &level) {
                               return std::ssize(level.first) <
                                      kMinSmallJobs / 2;
                             }),
               levels.end());
  for (auto &[levelJobs, tensors] : llvm::reverse(levels))
    if (failed(store(b, loc, levelJobs, tensors)))
      return failure();
  return success();
}

/// Gives a large transpose a kernel of its own, which turns it in registers.
static void copyIfTransposed(const Piece &piece) {
  View from = View::of(piece.from->get());
  View flat = from.coalesce();
  if (isSmallPiece(piece) || std::abs(flat.strides.back().getFactor()) <= 1)
    return;
  OpBuilder b(piece.from->getOwner());
  piece.from->set(from.buildCopy(b, piece.from->get().getLoc()));
}

LogicalResult Batcher::replace(ArrayRef<Output> outputs, Operation *position) {
  OpBuilder b(position);
  Location loc = outputs.front().tensor.getLoc();
  std::deque<Job> jobs;
  SmallVector<Type> types;
  for (const Output &output : outputs) {
    for (const Piece &piece : output.pieces) {
      copyIfTransposed(piece);
      jobs.push_back(getJob(piece, std::ssize(types)));
    }
    types.push_back(output.tensor.getType());
  }

  SmallVector<Coverage> coverages(outputs.size());
  SmallVector<Sheet, 0> sheets;
  for (const Job &job : jobs)
    coverages[job.output].add(Sheet::of(job), sheets);
  // Pieces come last first, and a model is likely to have its data in order.
  std::reverse(sheets.begin(), sheets.end());

  if (failed(storeOperands(b, loc, jobs)))
    return failure();
  for (Job &job : jobs)
    redirect(job);
  FailureOr<BatchOp> batch =
      writeBatch(b, loc, types, formCases(std::move(sheets)));
  if (failed(batch))
    return failure();
  for (auto [output, result] : llvm::zip_equal(outputs, batch->getResults())) {
    if (output.use)
      output.use->set(result);
    else
      Value(output.tensor).replaceAllUsesWith(result);
  }
  return success();
}

static LogicalResult batchBlock(Block &block) {
  Disassembler disassembler;
  SmallVector<Output, 0> returned;
  for (OpOperand &use : block.getTerminator()->getOpOperands())
    if (auto type = dyn_cast<RankedTensorType>(use.get().getType());
        type && type.hasStaticShape() && hasVectorizableElements(type) &&
        isStatic(View::of(use.get())))
      returned.push_back({use.get(), &use, disassembler.getPieces(use)});
  SmallVector<Output, 0> inner;
  for (Operation &op : llvm::reverse(block))
    if (!disassembler.hasSeen(&op) && isAssembly(&op))
      if (Output output{op.getResult(0), nullptr, disassembler.getPieces(&op)};
          std::ssize(output.pieces) >= kMinComputedPieces)
        inner.push_back(std::move(output));

  // Most models end here, before anything has looked at their computations.
  int64_t returnedPieces = 0;
  for (const Output &output : returned)
    returnedPieces += std::ssize(output.pieces);
  if (inner.empty() && returnedPieces < kMinComputedPieces)
    return success();

  Batcher batcher(block);
  for (const Output &output : llvm::reverse(inner))
    if (batcher.isWorthwhile(output) &&
        failed(batcher.replace(output, output.tensor.getDefiningOp())))
      return failure();
  llvm::erase_if(returned, [&](const Output &output) {
    return !batcher.isWorthwhile(output) && !batcher.isSmallWork(output);
  });
  if (batcher.areWorthwhile(returned) &&
      failed(batcher.replace(returned, block.getTerminator())))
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
    if (failed(batchBlock(getOperation().front())))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    for (auto batch : getOperation().getOps<BatchOp>())
      eliminateCommonSubExpressions(rewriter, dominance, batch);
  }
};
} // namespace
