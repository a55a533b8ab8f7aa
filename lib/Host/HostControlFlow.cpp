//===- HostControlFlow.cpp - Branches and loops on buffers ----------------===//

#include "HostBufferizer.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Value> HostBufferizer::dropTensors(ValueRange values) {
  return llvm::filter_to_vector(values, std::not_fn(isTensorValue));
}

/// Copies `op` with empty regions. Its scalar operands and results come first,
/// and then what is `passed` in place of its tensors.
Operation *HostBufferizer::cloneWithoutTensors(Operation *op,
                                               ValueRange passed) {
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : dropTensors(op->getOperands()))
    state.addOperands(scalars.lookup(operand));
  state.addOperands(passed);
  SmallVector<Value> results = dropTensors(op->getResults());
  state.addTypes(ValueRange(results).getTypes());
  state.addTypes(buffers.getPassedTypes(op->getResults()));
  state.addAttributes(op->getAttrDictionary().getValue());
  for (size_t count = op->getNumRegions(); count > 0; --count)
    state.addRegion();
  Operation *copy = b.create(state);
  scalars.map(results, copy->getResults());
  return copy;
}

void HostBufferizer::convertTerminator(Operation *op, Operation *control) {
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
  OpBuilder outside(control);
  cloneWithoutTensors(op, buffers.carry(b, outside, from, to));
}

/// Starts the `copy` of `region`.
void HostBufferizer::convertArguments(Region &region, Region &copy) {
  Block *block = b.createBlock(&copy);
  for (Value argument : dropTensors(region.getArguments()))
    scalars.map(argument,
                block->addArgument(argument.getType(), argument.getLoc()));

  // The body of a loop sees the values that would be its results.
  Operation *op = region.getParentOp();
  ValueRange arguments = region.getArguments();
  ValueRange carried = arguments;
  if (isa<LoopLikeOpInterface>(op) && &region == &op->getRegions().back()) {
    carried = op->getResults();
    arguments = arguments.take_back(carried.size());
  }
  SmallVector<Value> passed;
  for (Type type : buffers.getPassedTypes(carried))
    passed.push_back(block->addArgument(type, op->getLoc()));
  buffers.receive(arguments, carried, passed);
}

LogicalResult HostBufferizer::convertControlFlow(Operation *op) {
  SmallVector<Value> inits;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    inits = buffers.carry(b, b, loop.getInitArgs(), loop.getResults());
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    inits = buffers.carry(b, b, loop.getInits(), loop.getBeforeArguments());
  Operation *control = cloneWithoutTensors(op, inits);

  for (auto [region, copy] :
       llvm::zip_equal(op->getRegions(), control->getRegions())) {
    if (region.empty())
      continue;
    OpBuilder::InsertionGuard guard(b);
    convertArguments(region, copy);
    // A loop may still have to read what it carried before.
    if (!isa<LoopLikeOpInterface>(op))
      for (auto [yielded, result] : llvm::zip_equal(
               region.front().getTerminator()->getOperands(), op->getResults()))
        buffers.forward(yielded, result, control);
    if (failed(convertBody(region.front())))
      return failure();
    convertTerminator(region.front().getTerminator(), control);
  }

  SmallVector<Type> types = buffers.getPassedTypes(op->getResults());
  ValueRange passed =
      control->getResults().drop_front(dropTensors(op->getResults()).size());
  // If more varies than was known, this walk will be repeated. It goes on with
  // stand-ins, so that one repetition serves any number of branches.
  if (passed.size() != types.size())
    passed =
        UnrealizedConversionCastOp::create(b, op->getLoc(), types, ValueRange())
            .getResults();
  buffers.receive(op->getResults(), op->getResults(), passed);
  return success();
}
