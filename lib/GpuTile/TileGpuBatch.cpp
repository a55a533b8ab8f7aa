//===- TileGpuBatch.cpp - A batch, with a block for each task -------------===//
//
// A batch moves little data, so its time is that of its longest chain of
// dependent loads. A block therefore takes all the sheets of its task, all
// their rows and all their columns at once, as far as its threads reach.
//
//===----------------------------------------------------------------------===//

#include "GpuLowerings.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::ingot;

/// How many terms of a sum are loaded before the first is added.
static constexpr int64_t kTermsInFlight = 4;

namespace {
/// The threads that share some work: `1 << log` of them, of which this thread
/// is number `member`. Both are `i32`.
struct Crew {
  Value log;
  Value member;
};

/// Copies the scalar code of a task into a thread.
class BatchTaskBuilder {
public:
  BatchTaskBuilder(BlockBuilder &b, BatchOp batch) : b(b), batch(batch) {}

  void build(Block &task, const Index &number);

private:
  void buildShared(Block &block, const Crew &crew);
  void buildSharedLoop(scf::ForOp loop, const Crew &crew);
  void buildRow(BatchWriteOp write, const Crew &crew);
  Value buildScalar(Block &block, ValueRange arguments);
  void buildOp(Operation &op);
  void buildSum(scf::ForOp loop);
  Value chooseBuffer(ValueRange tensors, Value number, Type element);

  Value getWord(int64_t value) { return Index(value).build(b, b.getI32Type()); }
  Index getIndex(Value value) { return {b, values.lookupOrDefault(value)}; }
  /// Builds a loop in which `crew` shares the numbers below `count`.
  void share(const Index &count, const Crew &crew,
             function_ref<void(const Index &)> build);

  BlockBuilder &b;
  BatchOp batch;
  IRMapping values;
};
} // namespace

Value BatchTaskBuilder::chooseBuffer(ValueRange tensors, Value number,
                                     Type element) {
  auto getBuffer = [&](Value tensor) {
    return b.getBuffer(View::of(tensor).source);
  };
  if (std::optional<int64_t> known = getConstantIntValue(number))
    return getBuffer(tensors[*known]);
  // An array of pointers would be in local memory.
  Value chosen;
  for (auto [index, tensor] : llvm::enumerate(tensors))
    if (getElementTypeOrSelf(tensor) == element)
      chosen = chosen ? b.select(b.isEqual(getIndex(number),
                                           static_cast<int64_t>(index)),
                                 getBuffer(tensor), chosen)
                      : getBuffer(tensor);
  return chosen;
}

/// Past the last term it loads that term again and ignores it, so that no
/// branch stands between the loads.
void BatchTaskBuilder::buildSum(scf::ForOp loop) {
  Index begin = getIndex(loop.getLowerBound());
  Index end = getIndex(loop.getUpperBound());
  int64_t terms =
      std::clamp<int64_t>(end.getHigh() - begin.getLow(), 1, kTermsInFlight);
  auto addTerms = [&](const Index &first, ValueRange carried) {
    Value total = carried.front();
    for (int64_t term : llvm::seq(terms)) {
      Index index = term == 0 ? first : minimum(first + term, end - 1);
      Value next = buildScalar(*loop.getBody(), {index.build(b), total});
      total = b.select(term == 0 ? Value() : b.isLess(first + term, end), next,
                       total);
    }
    return Scalars{total};
  };
  Value start = values.lookupOrDefault(loop.getInitArgs().front());
  values.map(loop.getResults(), b.addLoop(begin, end, terms, start, addTerms));
}

void BatchTaskBuilder::buildOp(Operation &op) {
  if (auto read = dyn_cast<BatchReadOp>(op)) {
    Value buffer =
        chooseBuffer(batch.getInputs(), read.getInput(), read.getType());
    values.map(op.getResults(), b.loadAt(buffer, getIndex(read.getPosition())));
  } else if (auto sum = dyn_cast<scf::ForOp>(op)) {
    buildSum(sum);
  } else {
    b.clone(op, values);
  }
}

Value BatchTaskBuilder::buildScalar(Block &block, ValueRange arguments) {
  values.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    buildOp(op);
  return values.lookupOrDefault(block.getTerminator()->getOperand(0));
}

void BatchTaskBuilder::share(const Index &count, const Crew &crew,
                             function_ref<void(const Index &)> build) {
  Value end = count.build(b, b.getI32Type());
  Value step = b.createOrFold<arith::ShLIOp>(getWord(1), crew.log);
  auto loop = scf::ForOp::create(b, crew.member, end, step);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  build(Index(b, loop.getInductionVar(), 0));
}

void BatchTaskBuilder::buildRow(BatchWriteOp write, const Crew &crew) {
  Value buffer = chooseBuffer(batch.getResults(), write.getOutput(),
                              write.getWritten().getType());
  share(getIndex(write.getCount()), crew, [&](const Index &column) {
    Value argument = column.build(b);
    Index offset = column;
    if (!write.getOffset().empty())
      offset = Index(b, buildScalar(write.getOffset().front(), argument));
    Value element = buildScalar(write.getElement().front(), argument);
    b.storeAt(buffer, getIndex(write.getStart()) + offset, element);
  });
}

/// Divides `crew` into a crew for each iteration, or else into single threads.
/// Powers of two spare the divisions.
void BatchTaskBuilder::buildSharedLoop(scf::ForOp loop, const Crew &crew) {
  Index begin = getIndex(loop.getLowerBound());
  Index count = getIndex(loop.getUpperBound()) - begin;
  Value zeros = b.createOrFold<math::CountLeadingZerosOp>(
      (count - 1).build(b, b.getI32Type()));
  Value crewsLog = b.createOrFold<arith::MinUIOp>(
      b.createOrFold<arith::SubIOp>(getWord(32), zeros), crew.log);
  Value innerLog = b.createOrFold<arith::SubIOp>(crew.log, crewsLog);
  Value number = b.createOrFold<arith::ShRUIOp>(crew.member, innerLog);
  Value member = b.createOrFold<arith::SubIOp>(
      crew.member, b.createOrFold<arith::ShLIOp>(number, innerLog));
  share(count, {crewsLog, number}, [&](const Index &iteration) {
    values.map(loop.getInductionVar(), (begin + iteration).build(b));
    buildShared(*loop.getBody(), {innerLog, member});
  });
}

void BatchTaskBuilder::buildShared(Block &block, const Crew &crew) {
  for (Operation &op : block.without_terminator()) {
    if (auto write = dyn_cast<BatchWriteOp>(op))
      buildRow(write, crew);
    else if (isa<scf::ForOp>(op) && op.getNumResults() == 0)
      buildSharedLoop(cast<scf::ForOp>(op), crew);
    else
      buildOp(op);
  }
}

void BatchTaskBuilder::build(Block &task, const Index &number) {
  values.map(task.getArgument(0), number.build(b));
  Value log = getWord(llvm::Log2_64(b.getThreads()));
  buildShared(task, {log, b.getThread().build(b, b.getI32Type())});
}

/// Returns whether all control flow in `batch` is loops of unit steps that
/// carry at most one value.
static bool hasOnlyCountedLoops(BatchOp batch) {
  WalkResult walk = batch.walk([](Operation *op) {
    auto loop = dyn_cast<scf::ForOp>(op);
    return WalkResult(success(
        loop ? isOneInteger(loop.getStep()) && loop.getNumResults() <= 1 &&
                   loop.getStep().getType().isIndex()
             : op->getNumRegions() == 0 || isa<BatchOp, BatchWriteOp>(op)));
  });
  return !walk.wasInterrupted();
}

LogicalResult ingot::tileGpuBatch(BlockBuilder &b, BatchOp batch) {
  if (!llvm::isPowerOf2_64(b.getThreads()) || !hasOnlyCountedLoops(batch))
    return failure();
  for (auto [body, tasks] :
       llvm::zip_equal(batch.getBodies(), batch.getTasks()))
    b.forEachBlock(Index(tasks), [&](ArrayRef<Index> block) {
      BatchTaskBuilder(b, batch).build(body.front(), block.front());
    });
  return success();
}
