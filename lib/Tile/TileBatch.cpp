//===- TileBatch.cpp - The tasks and the buffers of a batch ---------------===//

#include "TileBatch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The buffers of the inputs of a batch, or of its results, by their number.
class NumberedBuffers {
public:
  NumberedBuffers(ValueRange tensors, const IRMapping &mapping,
                  Operation *firstTask)
      : prologue(firstTask->getLoc(), firstTask) {
    for (Value tensor : tensors)
      buffers.push_back(mapping.lookup(View::of(tensor).source));
  }

  /// Builds the choice of the buffer `number`, which holds `element`s.
  Value choose(ImplicitLocOpBuilder &b, Value number, Type element);

private:
  ImplicitLocOpBuilder prologue;
  SmallVector<Value> buffers;
  /// For each type of element, an array of the buffers that hold it.
  DenseMap<Type, Value> arrays;
};
} // namespace

Value NumberedBuffers::choose(ImplicitLocOpBuilder &b, Value number,
                              Type element) {
  if (std::optional<int64_t> known = getConstantIntValue(number))
    return buffers[*known];
  // A switch would repeat every buffer in the code of every choice.
  auto type = MemRefType::get(ShapedType::kDynamic, element);
  Value &array = arrays[element];
  if (!array) {
    array = memref::AllocaOp::create(
        prologue, MemRefType::get(std::ssize(buffers), type));
    for (auto [index, buffer] : llvm::enumerate(buffers))
      if (buffer.getType() == type)
        memref::StoreOp::create(prologue, buffer, array,
                                Value(arith::ConstantIndexOp::create(
                                    prologue, static_cast<int64_t>(index))));
  }
  return memref::LoadOp::create(b, array, number);
}

/// Returns whether the ops of `block`, a part of a write, suit its lowering.
/// `varying` gains the values that depend on the column.
static bool isColumnCode(Block &block, DenseSet<Value> &varying) {
  auto varies = [&](Value value) { return varying.contains(value); };
  for (Operation &op : block.without_terminator()) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      varying.insert_range(loop.getRegionIterArgs());
      varying.insert_range(loop.getResults());
      if (loop.getNumResults() != 1 ||
          llvm::any_of(loop->getOperands().drop_back(), varies) ||
          !isColumnCode(*loop.getBody(), varying))
        return false;
      continue;
    }
    auto read = dyn_cast<BatchReadOp>(op);
    if (read ? varies(read.getInput())
             : !isa<arith::ConstantOp>(op) &&
                   !OpTrait::hasElementwiseMappableTraits(&op))
      return false;
    if (llvm::any_of(op.getOperands(), varies))
      varying.insert_range(op.getResults());
  }
  return true;
}

BatchOp ingot::findBatch(Block &body) {
  Operation *terminator = body.getTerminator();
  auto batch = dyn_cast_if_present<BatchOp>(terminator->getPrevNode());
  auto isWhole = [](Value input) {
    View view = View::of(input);
    return isa<BlockArgument>(view.source) && view.offset.isZero() &&
           view.isDense();
  };
  if (!batch || !llvm::equal(batch.getResults(), terminator->getOperands()) ||
      !llvm::all_of(batch.getInputs(), isWhole))
    return {};
  WalkResult result = batch.walk([](BatchWriteOp write) {
    Block &element = write.getElement().front();
    DenseSet<Value> varying{element.getArgument(0)};
    return WalkResult(success(isColumnCode(element, varying)));
  });
  return result.wasInterrupted() ? BatchOp() : batch;
}

void ingot::tileBatch(KernelBuilder &b, BatchOp batch, const IRMapping &buffers,
                      ScheduleAttr schedule) {
  IRRewriter rewriter(b.getContext());
  SmallVector<scf::ForallOp> loops;
  for (auto [body, tasks, cycles] : llvm::zip_equal(
           batch.getBodies(), batch.getTasks(), batch.getCycles())) {
    auto loop =
        scf::ForallOp::create(b, ArrayRef<OpFoldResult>{b.getIndexAttr(tasks)},
                              ValueRange(), std::nullopt);
    getIngotDialect(b.getContext())
        .getCyclesAttrHelper()
        .setAttr(loop, b.getI64IntegerAttr(cycles));
    body.front().getTerminator()->erase();
    rewriter.inlineBlockBefore(&body.front(), loop.getTerminator(),
                               loop.getInductionVars());
    loops.push_back(loop);
  }
  if (loops.empty())
    return;

  NumberedBuffers inputs(batch.getInputs(), buffers, loops.front());
  NumberedBuffers outputs(batch.getResults(), buffers, loops.front());
  for (scf::ForallOp loop : loops) {
    loop.walk([&](BatchReadOp read) {
      b.setInsertionPoint(read);
      Value buffer = inputs.choose(b, read.getInput(), read.getType());
      rewriter.replaceOp(read,
                         memref::LoadOp::create(b, buffer, read.getPosition()));
    });
    loop.walk([&](BatchWriteOp write) {
      b.setInsertionPoint(write);
      Value buffer =
          outputs.choose(b, write.getOutput(), write.getWritten().getType());
      tileBatchRow(b, write, buffer, schedule);
      write.erase();
    });
  }
}
