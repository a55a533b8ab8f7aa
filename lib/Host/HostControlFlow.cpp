//===- HostControlFlow.cpp - Branches and loops on buffers ----------------===//
//
// A tensor that control flow carries gets one buffer from outside, and each
// region that yields it copies it there.
//
//===----------------------------------------------------------------------===//

#include "HostBufferizer.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Value> HostBufferizer::dropTensors(ValueRange values) {
  return llvm::filter_to_vector(values, std::not_fn(isTensorValue));
}

/// Copies `op` without its tensor operands and results, and with empty regions.
Operation *HostBufferizer::cloneWithoutTensors(Operation *op) {
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : dropTensors(op->getOperands()))
    state.addOperands(scalars.lookup(operand));
  SmallVector<Value> results = dropTensors(op->getResults());
  state.addTypes(ValueRange(results).getTypes());
  state.addAttributes(op->getAttrDictionary().getValue());
  for (size_t count = op->getNumRegions(); count > 0; --count)
    state.addRegion();
  Operation *copy = b.create(state);
  scalars.map(results, copy->getResults());
  return copy;
}

LogicalResult HostBufferizer::convertTerminator(Operation *op,
                                                Operation *control) {
  Operation *parent = op->getParentOp();
  ValueRange from = op->getOperands();
  ValueRange to = parent->getResults();
  if (auto condition = dyn_cast<scf::ConditionOp>(op)) {
    // What a `while` only passes on from its condition can stay where it is.
    from = condition.getArgs();
    for (auto [source, result] : llvm::zip_equal(from, to))
      if (llvm::is_contained(op->getBlock()->getArguments(), source))
        buffers.alias(result, source);
  } else if (auto loop = dyn_cast<scf::WhileOp>(parent)) {
    to = loop.getBeforeArguments();
  }
  if (failed(buffers.carry(b, control, from, to)))
    return failure();
  cloneWithoutTensors(op);
  return success();
}

LogicalResult HostBufferizer::convertControlFlow(Operation *op) {
  Operation *control = cloneWithoutTensors(op);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(control);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (failed(
            buffers.carry(b, control, loop.getInitArgs(), loop.getResults())))
      return failure();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    if (failed(buffers.carry(b, control, loop.getInits(),
                             loop.getBeforeArguments())))
      return failure();

  for (auto [region, copy] :
       llvm::zip_equal(op->getRegions(), control->getRegions())) {
    if (region.empty())
      continue;
    Block *block = b.createBlock(&copy);
    for (Value argument : dropTensors(region.getArguments()))
      scalars.map(argument,
                  block->addArgument(argument.getType(), argument.getLoc()));
    // The body of a loop sees the values that would be its results.
    if (isa<LoopLikeOpInterface>(op) && &region == &op->getRegions().back())
      for (auto [argument, result] :
           llvm::zip_equal(region.getArguments().take_back(op->getNumResults()),
                           op->getResults())) {
        buffers.copyShape(argument, result);
        buffers.alias(argument, result);
      }
    if (failed(convertBody(region.front())) ||
        failed(convertTerminator(region.front().getTerminator(), control)))
      return failure();
  }
  return success();
}
