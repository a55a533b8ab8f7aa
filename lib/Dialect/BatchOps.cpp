//===- BatchOps.cpp - Many small computations as one ----------------------===//

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

/// Checks that `region` of `op` takes an index and yields `count` values.
static LogicalResult verifyIndexedRegion(Operation *op, Region &region,
                                         unsigned count) {
  Block &block = region.front();
  if (block.getNumArguments() != 1 ||
      !block.getArgument(0).getType().isIndex() || block.empty() ||
      !isa<YieldOp>(block.back()) || block.back().getNumOperands() != count)
    return op->emitOpError("expected a region that takes an index and yields ")
           << (count == 0 ? "nothing" : "one value");
  return success();
}

/// Checks that `number` can name one of `tensors` that holds `element`s.
static LogicalResult verifyChoice(Operation *op, Value number,
                                  TypeRange tensors, Type element,
                                  StringRef what) {
  auto suits = [&](Type type) { return getElementTypeOrSelf(type) == element; };
  std::optional<int64_t> known = getConstantIntValue(number);
  if (known ? *known >= 0 && *known < std::ssize(tensors) &&
                  suits(tensors[*known])
            : llvm::any_of(tensors, suits))
    return success();
  return op->emitOpError("expected the number of ")
         << what << " with " << element << " elements";
}

LogicalResult BatchOp::verifyRegions() {
  if (getTasks().size() != getNumRegions() ||
      getCycles().size() != getNumRegions())
    return emitOpError("expected tasks and cycles for each of ")
           << getNumRegions() << " regions";
  if (llvm::any_of(getTasks(), [](int64_t tasks) { return tasks < 0; }))
    return emitOpError("expected no negative number of tasks");
  return success(llvm::all_of(getBodies(), [&](Region &body) {
    return succeeded(verifyIndexedRegion(*this, body, 0));
  }));
}

LogicalResult BatchReadOp::verify() {
  auto batch = (*this)->getParentOfType<BatchOp>();
  if (!batch)
    return emitOpError("expected an 'ingot.batch' around it");
  return verifyChoice(*this, getInput(), batch.getInputs().getTypes(),
                      getType(), "an input");
}

Value BatchWriteOp::getWritten() {
  return getElement().front().getTerminator()->getOperand(0);
}

LogicalResult BatchWriteOp::verifyRegions() {
  auto batch = (*this)->getParentOfType<BatchOp>();
  if (!batch || (*this)->getParentOfType<BatchWriteOp>())
    return emitOpError("expected an 'ingot.batch' around it, and no write");
  if (getCounts().empty() || *llvm::min_element(getCounts()) < 1)
    return emitOpError("expected a list of positive counts");
  if (failed(verifyIndexedRegion(*this, getElement(), 1)))
    return failure();
  if (!getOffset().empty()) {
    if (failed(verifyIndexedRegion(*this, getOffset(), 1)))
      return failure();
    if (Type type = getOffset().front().back().getOperand(0).getType();
        !type.isIndex())
      return emitOpError("expected an offset of type index, found ") << type;
  }
  return verifyChoice(*this, getOutput(), batch.getResultTypes(),
                      getWritten().getType(), "a result");
}
