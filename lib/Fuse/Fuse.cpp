//===- Fuse.cpp - Put every computation in an ingot.fused -----------------===//

#include "Grouping.h"
#include "Sequential.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Fuse/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FUSEPASS
#define GEN_PASS_DEF_ISOLATEPASS
#include "ingot/Fuse/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The most `tensor.insert_slice`s of a chain in one kernel, each of which is a
/// loop nest of its own.
static constexpr int kMaxInsertions = 32;

/// Returns whether `op` must run in a kernel, and not in the host function.
static bool needsKernel(Operation *op) {
  if (isa<scf::ForOp, scf::WhileOp>(op))
    return isInPlaceLoop(op);
  if (endsVectorCode(op))
    return true;
  if (op->getNumResults() == 0 || isa<WeightOp, ViewOp, tensor::EmptyOp>(op) ||
      !llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
    return false;
  return !isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(op);
}

/// Gives `op` a dense copy of each operand that is a strided view.
static void copyStridedOperands(Operation *op) {
  OpBuilder b(op);
  for (OpOperand &operand : op->getOpOperands())
    if (auto view = operand.get().getDefiningOp<ViewOp>();
        view && !View::of(view).isReshape())
      operand.set(View::of(View::of(view).buildCopy(b, view.getLoc()))
                      .buildAs(b, view.getLoc(), view.getType()));
}

/// Clears `block` of dead ops and of work on empty tensors, and copies each
/// strided view that the host would otherwise have to read.
static void prepareForGrouping(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    OpBuilder b(&op);
    if (needsKernel(&op) || isa<ViewOp>(op))
      for (Value result :
           llvm::make_filter_range(op.getResults(), [](Value value) {
             return isa<TensorType>(value.getType());
           }))
        if (Shape shape = getShape(result); llvm::is_contained(shape, 0)) {
          Value empty =
              buildEmpty(b, op.getLoc(), shape, getElementTypeOrSelf(result));
          result.replaceAllUsesWith(View::of(empty).buildAs(
              b, op.getLoc(), cast<RankedTensorType>(result.getType())));
        }
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    if (!needsKernel(&op) && !isa<ViewOp>(op) && !givesVectors(&op))
      copyStridedOperands(&op);
  }
}

static void replaceGroups(ArrayRef<Group> groups) {
  SmallVector<std::pair<Value, Value>> replacements;
  for (const auto &[nest, members] : groups) {
    Location loc = (nest.anchor ? nest.anchor : members.back())->getLoc();
    OpBuilder b(members.back());
    FusedOp fused = buildFused(b, loc, [&](OpBuilder &inside) {
      return writeNest(inside, loc, nest);
    });
    for (auto [write, result] :
         llvm::zip_equal(nest.writes, fused.getResults()))
      replacements.emplace_back(write.access.source, result);
  }

  // Views take the new tensor as it is. Other users need the old shape.
  for (auto [old, result] : replacements) {
    Shape shape = getShape(old);
    old.replaceUsesWithIf(
        result, [](OpOperand &use) { return isa<ViewOp>(use.getOwner()); });
    OpBuilder b(old.getContext());
    b.setInsertionPointAfterValue(result);
    old.replaceAllUsesWith(
        View{result, {}, shape, getDenseStrides(shape)}.buildAs(
            b, old.getLoc(), cast<RankedTensorType>(old.getType())));
  }
}

/// A kernel gives only tensors.
static Value boxScalar(OpBuilder &b, Value value) {
  if (isa<TensorType>(value.getType()))
    return value;
  return tensor::FromElementsOp::create(
      b, value.getLoc(), RankedTensorType::get({}, value.getType()), value);
}

/// Puts `op`, and the insertions that only lead up to it, in a group of their
/// own.
static FusedOp isolate(Operation *op) {
  SmallVector<Operation *> chain{op};
  while (isa<tensor::InsertSliceOp>(op) && chain.size() < kMaxInsertions) {
    auto earlier =
        chain.back()->getOperand(1).getDefiningOp<tensor::InsertSliceOp>();
    if (!earlier || !earlier->hasOneUse() ||
        earlier->getBlock() != op->getBlock())
      break;
    chain.push_back(earlier);
  }
  OpBuilder b(op);
  FusedOp fused = buildFused(b, op->getLoc(), [&](OpBuilder &inside) {
    return llvm::map_to_vector(op->getResults(), [&](Value result) {
      return boxScalar(inside, result);
    });
  });
  SmallVector<Value> results = fused.getResults();
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    if (!isa<TensorType>(type))
      result = tensor::ExtractOp::create(b, op->getLoc(), result, ValueRange());
  op->replaceUsesWithIf(results, [&](OpOperand &use) {
    return use.getOwner()->getParentOp() != fused;
  });
  for (Operation *link : chain)
    link->moveBefore(&fused.getBody()->front());
  copyVectorCodeInto(fused);
  fused.getBody()->walk([&](Operation *nested) {
    // Only the host knows where a weight is.
    if (isa<WeightOp>(nested))
      nested->moveBefore(fused);
    // What control flow passes on may be viewed again, so it must be dense.
    else if (isa<RegionBranchOpInterface, RegionBranchTerminatorOpInterface>(
                 nested))
      copyStridedOperands(nested);
  });
  return fused;
}

/// Gives `user` its own copy of each view that it reads, and a fused op also of
/// its destinations. A view may stand before the group that now produces its
/// source.
static void copyOperandsInto(Operation *user) {
  auto fused = dyn_cast<FusedOp>(user);
  SmallVector<Operation *> pending;
  user->walk([&](Operation *op) { pending.push_back(op); });
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    for (OpOperand &operand : op->getOpOperands()) {
      Operation *source = operand.get().getDefiningOp();
      bool isDestination =
          isa_and_present<tensor::EmptyOp, linalg::FillOp>(source) &&
          isa<DestinationStyleOpInterface>(op) &&
          cast<DestinationStyleOpInterface>(op).isDpsInit(&operand);
      if (!source || user->isAncestor(source) ||
          !(isa<ViewOp>(source) || (fused && isDestination)))
        continue;
      OpBuilder b(fused ? fused.getBody()->findAncestorOpInBlock(*op) : user);
      pending.push_back(b.clone(*source));
      operand.set(pending.back()->getResult(0));
    }
  }
}

/// Unless it `joins` ops, each gets a group of its own.
static void fuseBlock(Block &block, bool joins) {
  for (Operation &op : block)
    if (!needsKernel(&op) && !givesVectors(&op))
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          fuseBlock(nested, joins);

  prepareForGrouping(block);
  if (joins)
    replaceGroups(formGroups(block));

  // Going backwards, each op is dead by the time it is reached if its users
  // were.
  for (Operation *op = &block.back(); op;) {
    if (isOpTriviallyDead(op)) {
      std::exchange(op, op->getPrevNode())->erase();
      continue;
    }
    if (needsKernel(op) && !isa<FusedOp>(op))
      op = isolate(op);
    if (!isa<ViewOp>(op))
      copyOperandsInto(op);
    op = op->getPrevNode();
  }
}

namespace {
struct FusePass : ingot::impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    for (Block &block : getOperation().getBody())
      fuseBlock(block, /*joins=*/true);
  }
};

struct IsolatePass : ingot::impl::IsolatePassBase<IsolatePass> {
  void runOnOperation() override {
    for (Block &block : getOperation().getBody())
      fuseBlock(block, /*joins=*/false);
  }
};
} // namespace
