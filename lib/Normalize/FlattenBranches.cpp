//===- FlattenBranches.cpp - Scalar branches become selects ---------------===//

#include "ingot/Analysis/Divisions.h"
#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FLATTENBRANCHESPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether all of `branch` can run whatever its condition is, once its
/// divisors and indices are made harmless where it would not have run.
static bool canRunWhole(scf::IfOp branch) {
  return !branch
              .walk([](Operation *op) {
                // An empty tensor has no harmless index.
                if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
                  RankedTensorType type = extract.getTensor().getType();
                  return WalkResult(success(type.hasStaticShape() &&
                                            type.getNumElements() != 0));
                }
                return WalkResult(success(
                    llvm::none_of(op->getResultTypes(),
                                  llvm::IsaPred<ShapedType>) &&
                    (isa<scf::IfOp, scf::YieldOp>(op) || dividesIntegers(op) ||
                     (op->getNumRegions() == 0 && isPure(op)))));
              })
              .wasInterrupted();
}

namespace {
/// Moves the ops of one branch, and of those within it, in front of it.
class BranchFlattener {
public:
  explicit BranchFlattener(scf::IfOp outermost)
      : b(outermost.getLoc(), outermost) {}

  /// `isReached` is null for the outermost branch.
  void flatten(scf::IfOp branch, Value isReached);

private:
  void hoist(Block &arm, Value isReached);

  ImplicitLocOpBuilder b;
};
} // namespace

void BranchFlattener::hoist(Block &arm, Value isReached) {
  auto disarm = [&](OpOperand &operand, int64_t harmless) {
    Value constant = arith::ConstantOp::create(
        b, b.getIntegerAttr(operand.get().getType(), harmless));
    operand.set(arith::SelectOp::create(b, isReached, operand.get(), constant));
  };
  for (Operation &op : llvm::make_early_inc_range(arm.without_terminator())) {
    if (auto inner = dyn_cast<scf::IfOp>(op)) {
      flatten(inner, isReached);
      continue;
    }
    if (auto extract = dyn_cast<tensor::ExtractOp>(op))
      for (OpOperand &index : extract.getIndicesMutable())
        disarm(index, 0);
    else if (dividesIntegers(&op))
      disarm(op.getOpOperand(1), 1);
    op.moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
  }
}

void BranchFlattener::flatten(scf::IfOp branch, Value isReached) {
  // Where a branch is not reached its condition may be poison, which a select
  // keeps out and a conjunction would not.
  Value no = arith::ConstantOp::create(b, b.getBoolAttr(false));
  Value yes = arith::ConstantOp::create(b, b.getBoolAttr(true));
  auto narrow = [&](Value holds) -> Value {
    return isReached ? arith::SelectOp::create(b, isReached, holds, no) : holds;
  };
  Value condition = branch.getCondition();
  hoist(*branch.thenBlock(), narrow(condition));
  if (branch.elseBlock())
    hoist(*branch.elseBlock(),
          narrow(arith::XOrIOp::create(b, condition, yes)));
  for (OpResult result : branch.getResults())
    result.replaceAllUsesWith(arith::SelectOp::create(
        b, condition, branch.thenYield().getOperand(result.getResultNumber()),
        branch.elseYield().getOperand(result.getResultNumber())));
  branch.erase();
}

namespace {
struct FlattenBranchesPass
    : ingot::impl::FlattenBranchesPassBase<FlattenBranchesPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp op) {
      for (scf::IfOp branch :
           llvm::to_vector(op.getBody()->getOps<scf::IfOp>()))
        if (canRunWhole(branch))
          BranchFlattener(branch).flatten(branch, {});
    });
  }
};
} // namespace
