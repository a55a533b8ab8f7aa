//===- IndexLimits.cpp - The range of an input that indexes ---------------===//

#include "ingot/Check/Inputs.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns the values that may take the integer in `use` on, little changed.
static SmallVector<Value> getCarriers(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto generic = dyn_cast<linalg::GenericOp>(user)) {
    // A sum of a mask gives positions, and says nothing of the mask's range.
    if (generic.getNumReductionLoops() != 0)
      return {};
    return {generic.getMatchingBlockArgument(&use)};
  }
  if (isa<linalg::YieldOp>(user))
    return {user->getParentOp()->getResult(use.getOperandNumber())};
  if (isa<tensor::DimOp, CheckedIndexOp>(user) || user->getNumRegions() > 1 ||
      (isa<tensor::ExtractOp>(user) && use.getOperandNumber() != 0))
    return {};
  return user->getResults();
}

static std::optional<int64_t> findIndexLimit(Value input) {
  std::optional<int64_t> limit;
  llvm::SetVector<Value> reached;
  reached.insert(input);
  for (size_t next = 0; next < reached.size(); ++next) {
    Type element = getElementTypeOrSelf(reached[next]);
    if (!element.isIntOrIndex() || element.isInteger(1))
      continue;
    for (OpOperand &use : reached[next].getUses()) {
      reached.insert_range(getCarriers(use));
      if (auto index = dyn_cast<CheckedIndexOp>(use.getOwner()))
        if (std::optional<int64_t> size = getConstantIntValue(index.getSize()))
          limit = std::min(*size, limit.value_or(*size));
    }
  }
  return limit;
}

check::IndexLimits check::findIndexLimits(ModuleOp module) {
  IndexLimits limits;
  for (Value input : module.lookupSymbol<func::FuncOp>("main").getArguments())
    limits.push_back(findIndexLimit(input));
  return limits;
}
