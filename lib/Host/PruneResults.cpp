//===- PruneResults.cpp - Return only what the caller cannot know ---------===//

#include "ingot/Host/Passes.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_PRUNERESULTSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns what `exits` give as result `index`, if that is one value or poison.
static Value getOnlyReturned(ArrayRef<func::ReturnOp> exits, unsigned index) {
  Value only;
  for (func::ReturnOp exit : exits) {
    Value value = exit.getOperand(index);
    if (value.getDefiningOp<ub::PoisonOp>())
      continue;
    if (only && only != value)
      return {};
    only = value;
  }
  return only;
}

static void pruneResults(func::FuncOp function, ArrayRef<func::CallOp> calls) {
  auto exits = llvm::to_vector(function.getOps<func::ReturnOp>());
  BitVector pruned(function.getNumResults());
  DenseMap<Value, unsigned> firstIndices;
  for (unsigned index : llvm::seq(function.getNumResults())) {
    Value value = getOnlyReturned(exits, index);
    if (!value)
      continue;
    unsigned first = firstIndices.try_emplace(value, index).first->second;
    bool isConstant = matchPattern(value, m_Constant());
    // The first must be poison nowhere that this one is not.
    auto isAlike = [&](func::ReturnOp exit) {
      return (exit.getOperand(index) == value) ==
             (exit.getOperand(first) == value);
    };
    if (!isConstant && (first == index || !llvm::all_of(exits, isAlike)))
      continue;
    pruned.set(index);
    for (func::CallOp call : calls)
      call.getResult(index).replaceAllUsesWith(
          isConstant
              ? OpBuilder(call).clone(*value.getDefiningOp())->getResult(0)
              : call.getResult(first));
  }
  if (pruned.none())
    return;

  for (func::ReturnOp exit : exits)
    exit->eraseOperands(pruned);
  // A `func.func` can have any type, so this cannot fail.
  (void)function.eraseResults(pruned);
  for (func::CallOp call : calls) {
    OpBuilder b(call);
    ValueRange kept =
        func::CallOp::create(b, call.getLoc(), function, call.getOperands())
            .getResults();
    for (OpResult result : call->getResults()) {
      if (pruned.test(result.getResultNumber()))
        continue;
      result.replaceAllUsesWith(kept.front());
      kept = kept.drop_front();
    }
    call.erase();
  }
}

namespace {
struct PruneResults : ingot::impl::PruneResultsPassBase<PruneResults> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    DenseMap<StringAttr, SmallVector<func::CallOp>> calls;
    module.walk([&](func::CallOp call) {
      calls[call.getCalleeAttr().getAttr()].push_back(call);
    });
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isPrivate() && !function.isExternal())
        pruneResults(function, calls.lookup(function.getSymNameAttr()));
      eraseDeadOps(function);
    }
  }
};
} // namespace
