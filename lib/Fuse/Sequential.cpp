//===- Sequential.cpp - Scalar and vector code that is a kernel -----------===//

#include "Sequential.h"

#include "ingot/Analysis/Extent.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Traces tensors back through the ops that change only a part of them.
class UpdateTracer {
public:
  /// Returns whether each tensor that `loop` yields is an update of the one
  /// that it received.
  bool updatesInPlace(Operation *loop);

private:
  /// Returns the earliest version of `tensor` that `block` knows.
  Value trace(Value tensor, Block *block);
  /// Returns what `result` is an update of, or null.
  Value getUpdated(OpResult result);
  bool areUpdates(ValueRange tensors, ValueRange originals, Block *block);

  DenseMap<Operation *, bool> loops;
};
} // namespace

Value UpdateTracer::getUpdated(OpResult result) {
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  if (isa<tensor::InsertOp, tensor::InsertSliceOp, vector::TransferWriteOp>(op))
    return op->getOperand(1);
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    Value taken =
        trace(branch.thenYield().getOperand(number), branch.thenBlock());
    Value otherwise =
        trace(branch.elseYield().getOperand(number), branch.elseBlock());
    return taken == otherwise ? taken : Value();
  }
  if (updatesInPlace(op))
    return cast<LoopLikeOpInterface>(op).getInits()[number];
  return {};
}

Value UpdateTracer::trace(Value tensor, Block *block) {
  while (isa<OpResult>(tensor) && tensor.getParentBlock() == block) {
    Value earlier = getUpdated(cast<OpResult>(tensor));
    if (!earlier)
      break;
    tensor = earlier;
  }
  return tensor;
}

bool UpdateTracer::areUpdates(ValueRange tensors, ValueRange originals,
                              Block *block) {
  return llvm::equal(tensors, originals, [&](Value tensor, Value original) {
    return tensor.getType() == original.getType() &&
           (!isa<TensorType>(tensor.getType()) ||
            trace(tensor, block) == original);
  });
}

bool UpdateTracer::updatesInPlace(Operation *loop) {
  if (auto known = loops.find(loop); known != loops.end())
    return known->second;
  bool result = false;
  if (auto counted = dyn_cast<scf::ForOp>(loop))
    result = areUpdates(counted.getYieldedValues(), counted.getRegionIterArgs(),
                        counted.getBody());
  else if (auto open = dyn_cast<scf::WhileOp>(loop))
    result = areUpdates(open.getConditionOp().getArgs(),
                        open.getBeforeArguments(), open.getBeforeBody()) &&
             areUpdates(open.getYieldOp().getOperands(),
                        open.getAfterArguments(), open.getAfterBody());
  return loops[loop] = result;
}

/// Returns whether `size` is bounded by what is known before `loop` starts.
static bool isKnownBefore(const Extent &size, Operation *loop) {
  return llvm::all_of(size.getAtoms(), [&](Extent::Atom atom) {
    Operation *op = atom.value.getDefiningOp();
    if (!loop->isAncestor(atom.value.getParentRegion()->getParentOp()) ||
        atom.axis >= 0)
      return true;
    auto isKnown = [&](Value operand) {
      return isKnownBefore(Extent::of(operand), loop);
    };
    // The short last tile of a loop fits where a whole one does.
    if (isa_and_present<arith::MinSIOp>(op))
      return llvm::any_of(op->getOperands(), isKnown);
    return op && isa<arith::ArithDialect>(op->getDialect()) &&
           llvm::all_of(op->getOperands(), isKnown);
  });
}

/// Returns whether the arena can hold all that `loop` computes.
static bool hasPlannedScratch(Operation *loop) {
  WalkResult walk = loop->walk([&](tensor::EmptyOp empty) {
    return WalkResult(
        success(llvm::all_of(getShape(empty), [&](const Extent &size) {
          return isKnownBefore(size, loop);
        })));
  });
  return !walk.wasInterrupted();
}

static bool anyIsVector(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<VectorType>);
}

bool ingot::isInPlaceLoop(Operation *op) {
  if (llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
      anyIsVector(op->getResultTypes()) || !UpdateTracer().updatesInPlace(op))
    return false;
  // Such a loop gains more from tuned kernels than it loses by copies.
  if (isa<scf::WhileOp>(op) && op->walk([](linalg::GenericOp) {
                                   return WalkResult::interrupt();
                                 }).wasInterrupted())
    return false;
  return hasPlannedScratch(op);
}

bool ingot::givesVectors(Operation *op) {
  return op->getNumResults() != 0 &&
         llvm::all_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

bool ingot::endsVectorCode(Operation *op) {
  return op->getNumResults() != 0 && anyIsVector(op->getOperandTypes()) &&
         !anyIsVector(op->getResultTypes());
}

void ingot::copyVectorCodeInto(FusedOp fused) {
  SetVector<Operation *> needed;
  auto addSources = [&](Operation *user) {
    SetVector<Value> used(user->operand_begin(), user->operand_end());
    getUsedValuesDefinedAbove(user->getRegions(), used);
    for (Value value : used)
      if (Operation *op = value.getDefiningOp(); op && givesVectors(op))
        needed.insert(op);
  };
  addSources(fused);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t next = 0; next < needed.size(); ++next)
    addSources(needed[next]);
  if (needed.empty())
    return;

  auto b = OpBuilder::atBlockBegin(fused.getBody());
  IRMapping copies;
  for (Operation *op : topologicalSort(needed))
    b.clone(*op, copies);
  fused.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(copies.lookupOrDefault(operand.get()));
  });
}
