//===- RaiseBuffers.cpp - A model's own memrefs become tensors ------------===//
//
// Once a buffer is a chain of values, it is planned, checked and freed like any
// other tensor, whatever the model did or forgot to do about that.
//
//===----------------------------------------------------------------------===//

#include "BufferOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RAISEBUFFERSPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static bool isBufferValue(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// Returns whether `op` has to do with memrefs, apart from its regions.
static bool touchesBuffers(Operation *op) {
  return llvm::any_of(op->getOperands(), isBufferValue) ||
         llvm::any_of(op->getResults(), isBufferValue) ||
         isa_and_present<bufferization::BufferizationDialect>(op->getDialect());
}

/// Returns the buffers from outside `scope` that it, or an op in it, writes.
static SetVector<Value> findWrittenBuffers(Operation *scope) {
  SetVector<Value> written;
  scope->walk([&](MemoryEffectOpInterface op) {
    for (Value operand :
         llvm::make_filter_range(op->getOperands(), isBufferValue)) {
      Value buffer = BufferContents::getBuffer(operand);
      if (op.getEffectOnValue<MemoryEffects::Write>(operand) &&
          !scope->isAncestor(buffer.getParentRegion()->getParentOp()))
        written.insert(buffer);
    }
  });
  return written;
}

/// Returns whether anything but `passed` uses `memref` from then on.
static bool isUsedBeside(Value memref, OpOperand &passed) {
  Operation *passer = passed.getOwner();
  return llvm::any_of(memref.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (BufferContents::isView(user))
      return isUsedBeside(user->getResult(0), passed);
    return &use != &passed && !isa<memref::DeallocOp>(user) &&
           !passer->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
               passer);
  });
}

static bool isScfControlFlow(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(op);
}

/// A buffer that control flow passes on while it is still in use gets a second
/// name. Values cannot say that, so from then on neither name may be written.
static LogicalResult checkAliases(func::FuncOp function) {
  DenseSet<Value> shared;
  for (Operation &outermost : function.getOps()) {
    outermost.walk([&](Operation *op) {
      if (!isScfControlFlow(op) && !op->hasTrait<OpTrait::IsTerminator>())
        return;
      for (OpOperand &use : op->getOpOperands())
        if (Value buffer = BufferContents::getBuffer(use.get());
            isBufferValue(buffer) &&
            (buffer.getParentBlock() != op->getBlock() ||
             isUsedBeside(buffer, use)))
          shared.insert(buffer);
    });
    auto mayBeShared = [&](Value buffer) {
      return shared.contains(buffer) || isa<BlockArgument>(buffer) ||
             isScfControlFlow(buffer.getDefiningOp());
    };
    WalkResult walk =
        outermost.walk([&](MemoryEffectOpInterface op) -> WalkResult {
          if (!shared.empty() &&
              llvm::any_of(findWrittenBuffers(op), mayBeShared))
            return op->emitOpError(
                "writes a buffer that control flow may have "
                "given a second name, which is not supported");
          return success();
        });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}

/// Moves the mask of a transfer into it, so that a write can gain a result.
static void absorbTransferMask(vector::MaskOp op) {
  auto absorb = [&](auto transfer) {
    if (!transfer || op.getPassthru())
      return false;
    OpBuilder b(op);
    Value mask = op.getMask();
    if (Value own = transfer.getMask())
      mask = arith::AndIOp::create(b, op.getLoc(), mask, own);
    transfer.getMaskMutable().assign(mask);
    transfer->moveBefore(op);
    op->replaceAllUsesWith(transfer->getResults());
    op.erase();
    return true;
  };
  Operation *inner = op.getMaskableOp();
  if (!absorb(dyn_cast_if_present<vector::TransferReadOp>(inner)))
    absorb(dyn_cast_if_present<vector::TransferWriteOp>(inner));
}

namespace {
class BufferRaiser {
public:
  explicit BufferRaiser(Location loc) : b(loc, loc.getContext()), contents(b) {}

  /// Leaves the ops that define memrefs, with no other users than each other.
  LogicalResult raise(Block &block);

private:
  LogicalResult raise(Operation *op);
  LogicalResult raiseControlFlow(Operation *op);
  LogicalResult raiseRegion(Region &region, ArrayRef<Value> written,
                            bool isLoop);
  SmallVector<Value> readAll(ValueRange values);
  /// Lets the users of `memref` see a new buffer that holds `tensor`.
  void rename(Value memref, Type type, Value tensor);

  ImplicitLocOpBuilder b;
  BufferContents contents;
};
} // namespace

SmallVector<Value> BufferRaiser::readAll(ValueRange values) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return contents.read(value); });
}

void BufferRaiser::rename(Value memref, Type type, Value tensor) {
  Value buffer =
      UnrealizedConversionCastOp::create(b, type, ValueRange()).getResult(0);
  memref.replaceAllUsesWith(buffer);
  contents.write(buffer, tensor);
}

LogicalResult BufferRaiser::raiseRegion(Region &region, ArrayRef<Value> written,
                                        bool isLoop) {
  Block &block = region.front();
  b.setInsertionPointToStart(&block);
  for (BlockArgument argument : block.getArguments())
    if (Type type = argument.getType(); isa<MemRefType>(type)) {
      argument.setType(BufferContents::getValueType(type));
      rename(argument, type, argument);
    }
  if (isLoop)
    for (Value buffer : written)
      contents.write(buffer, block.addArgument(
                                 BufferContents::getValueType(buffer.getType()),
                                 buffer.getLoc()));
  if (failed(raise(block)))
    return failure();
  Operation *terminator = block.getTerminator();
  b.setInsertionPoint(terminator);
  SmallVector<Value> passed = readAll(terminator->getOperands());
  passed.append(readAll(written));
  terminator->setOperands(passed);
  return success();
}

/// Makes `op` carry the contents of the buffers that it passes on or writes.
LogicalResult BufferRaiser::raiseControlFlow(Operation *op) {
  SmallVector<Value> written = findWrittenBuffers(op).takeVector();
  SmallVector<Value> before = readAll(written);
  bool isLoop = isa<LoopLikeOpInterface>(op);
  OperationState state(op->getLoc(), op->getName());
  state.addOperands(readAll(op->getOperands()));
  if (isLoop)
    state.addOperands(before);
  state.addAttributes(op->getAttrDictionary().getValue());
  for (Type type : op->getResultTypes())
    state.addTypes(BufferContents::getValueType(type));
  state.addTypes(ValueRange(before).getTypes());

  for (Region &region : op->getRegions()) {
    if (region.empty() && !written.empty()) {
      b.createBlock(&region);
      scf::YieldOp::create(b);
    }
    for (auto [buffer, tensor] : llvm::zip_equal(written, before))
      contents.write(buffer, tensor);
    if (!region.empty() && failed(raiseRegion(region, written, isLoop)))
      return failure();
    state.addRegion()->takeBody(region);
  }

  b.setInsertionPoint(op);
  ValueRange results = static_cast<OpBuilder &>(b).create(state)->getResults();
  for (auto [old, result] : llvm::zip(op->getResults(), results)) {
    if (isBufferValue(old))
      rename(old, old.getType(), result);
    else
      old.replaceAllUsesWith(result);
  }
  for (auto [buffer, result] :
       llvm::zip_equal(written, results.take_back(written.size())))
    contents.write(buffer, result);
  op->erase();
  return success();
}

LogicalResult BufferRaiser::raise(Operation *op) {
  auto refuse = [&] { return op->emitOpError("is not supported on memrefs"); };
  auto isOpaque = [](Type type) {
    auto buffer = dyn_cast<BaseMemRefType>(type);
    return buffer && (!buffer.hasRank() ||
                      !buffer.getElementType().isIntOrIndexOrFloat());
  };
  if (llvm::any_of(op->getResultTypes(), isOpaque))
    return op->emitOpError(
        "expected a memref of known rank that holds scalars");
  if (BufferContents::isView(op) ||
      (isa<UnrealizedConversionCastOp>(op) && op->getNumResults() == 1 &&
       contents.knows(op->getResult(0))))
    return success();
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  if (isScfControlFlow(op))
    return raiseControlFlow(op);

  for (Region &region : op->getRegions())
    for (Block &block : region) {
      for (Operation &nested : block)
        for (Value buffer : findWrittenBuffers(&nested))
          if (!op->isAncestor(buffer.getParentRegion()->getParentOp()))
            return nested.emitOpError("writes a memref from within '")
                   << op->getName() << "', which is not supported";
      if (failed(raise(block)))
        return failure();
      if (!block.empty() && touchesBuffers(&block.back()))
        return refuse();
    }
  if (!touchesBuffers(op))
    return success();
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  if (!raiseBufferOp(b, contents, op))
    return refuse();
  if (llvm::none_of(op->getResults(), isBufferValue))
    op->erase();
  return success();
}

LogicalResult BufferRaiser::raise(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block))
    if (!op.hasTrait<OpTrait::IsTerminator>() && failed(raise(&op)))
      return failure();
  return success();
}

static LogicalResult raiseBuffers(func::FuncOp function) {
  function.walk(absorbTransferMask);
  if (!function
           .walk([](Operation *op) {
             return WalkResult(failure(touchesBuffers(op)));
           })
           .wasInterrupted())
    return success();
  if (!function.getBody().hasOneBlock() ||
      llvm::any_of(function.getArguments(), isBufferValue) ||
      touchesBuffers(&function.front().back()))
    return emitError(function.getLoc(),
                     "expected one block that takes and returns no memrefs");
  if (failed(checkAliases(function)) ||
      failed(BufferRaiser(function.getLoc()).raise(function.front())))
    return failure();
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (llvm::any_of(op->getResults(), isBufferValue))
      op->erase();
  });
  return success();
}

namespace {
struct RaiseBuffers : ingot::impl::RaiseBuffersPassBase<RaiseBuffers> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(raiseBuffers(function)))
        return signalPassFailure();
    for (auto global :
         llvm::make_early_inc_range(getOperation().getOps<memref::GlobalOp>()))
      global.erase();
  }
};
} // namespace
