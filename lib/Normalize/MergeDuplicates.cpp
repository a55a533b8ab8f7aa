//===- MergeDuplicates.cpp - Compute and check each thing once ------------===//

#include "ingot/Normalize/DeadOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <unordered_set>

namespace mlir::ingot {
#define GEN_PASS_DEF_MERGEDUPLICATESPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Hashes `op` with all that its regions hold and capture.
static size_t hashWithRegions(Operation *op) {
  DenseMap<Value, unsigned> numbers;
  auto number = [&](ValueRange values) {
    for (Value value : values)
      numbers.try_emplace(value, numbers.size());
  };
  auto hashOperand = [&](Value value) {
    auto inner = numbers.find(value);
    return inner == numbers.end() ? hash_value(value)
                                  : llvm::hash_value(inner->second);
  };
  llvm::hash_code hash = 0;
  op->walk<WalkOrder::PreOrder>([&](Operation *part) {
    hash = llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                        part, hashOperand,
                                        OperationEquivalence::ignoreHashValue,
                                        OperationEquivalence::IgnoreLocations));
    if (part != op)
      number(part->getResults());
    for (Region &region : part->getRegions())
      number(region.getArguments());
  });
  return hash;
}

/// Control flow stays, since to hash it would visit an op once for each level
/// around it.
static bool isMergeable(Operation *op) {
  return op->getNumResults() != 0 && !isa<RegionBranchOpInterface>(op) &&
         isMemoryEffectFree(op);
}

namespace {
struct Computation {
  Operation *op;
  size_t hash;

  bool operator==(const Computation &other) const {
    return op == other.op ||
           (hash == other.hash &&
            OperationEquivalence::isEquivalentTo(
                op, other.op, OperationEquivalence::IgnoreLocations));
  }
  struct Hash {
    size_t operator()(const Computation &key) const { return key.hash; }
  };
};

/// Knows what has been computed and asserted on the way to the current op.
class DuplicateMerger {
public:
  void visitRegions(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        visit(block);
  }

private:
  void visit(Block &block);

  std::unordered_set<Computation, Computation::Hash> computed;
  DenseSet<Value> asserted;
};
} // namespace

void DuplicateMerger::visit(Block &block) {
  SmallVector<Computation> computedHere;
  SmallVector<Value> assertedHere;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
      DuplicateMerger().visitRegions(&op);
    else
      visitRegions(&op);

    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      if (asserted.insert(assertion.getArg()).second)
        assertedHere.push_back(assertion.getArg());
      else
        op.erase();
    } else if (isMergeable(&op)) {
      auto [first, isNew] = computed.insert({&op, hashWithRegions(&op)});
      if (isNew) {
        computedHere.push_back(*first);
      } else {
        op.replaceAllUsesWith(first->op);
        op.erase();
      }
    }
  }
  for (const Computation &computation : computedHere)
    computed.erase(computation);
  for (Value condition : assertedHere)
    asserted.erase(condition);
}

namespace {
struct MergeDuplicatesPass
    : ingot::impl::MergeDuplicatesPassBase<MergeDuplicatesPass> {
  void runOnOperation() override {
    eraseDeadOps(getOperation());
    DuplicateMerger().visitRegions(getOperation());
  }
};
} // namespace
