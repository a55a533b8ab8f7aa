//===- BlockFormulas.cpp - A nest's scalar code in a thread ---------------===//

#include "BlockBuilder.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

BlockBuilder::Operands BlockBuilder::loadOperands(const Formula &formula,
                                                  const Run &run) {
  Operands operands(run.lanes);
  for (const Element &read : formula.reads)
    for (auto [lane, element] :
         llvm::zip_equal(operands, load(read.access, run)))
      lane.push_back(element);
  return operands;
}

Scalars BlockBuilder::evaluate(const Formula &formula, ValueRange operands,
                               ValueRange results, Value guard,
                               const IRMapping &mapping) {
  if (formula.isHarmless() &&
      llvm::none_of(formula.ops, llvm::IsaPred<CheckedIndexOp>))
    return formula.build(*this, operands, results, mapping);

  auto buildWithGathers = [&] {
    Scalars values = formula.build(*this, operands, results, mapping);
    Block::iterator end = getInsertionPoint();
    InsertionGuard restore(*this);
    for (Operation &op : llvm::make_early_inc_range(
             llvm::make_range(std::prev(end, std::ssize(formula.ops)), end))) {
      auto gather = dyn_cast<tensor::ExtractOp>(op);
      if (!gather)
        continue;
      setInsertionPoint(gather);
      Value element = loadAt(View::of(gather.getTensor()).source,
                             Index(*this, gather.getIndices().front()))
                          .front();
      llvm::replace(values, Value(gather), element);
      gather.replaceAllUsesWith(element);
      gather.erase();
    }
    return values;
  };
  return choose(guard, buildWithGathers, [&]() -> Scalars {
    return llvm::map_to_vector(results, [&](Value result) {
      return getConstant(getElementTypeOrSelf(result), 0);
    });
  });
}

Value BlockBuilder::evaluateHead(const Nest &nest, ValueRange operands,
                                 Value argument, Value guard) {
  IRMapping mapping;
  if (nest.headArgument)
    mapping.map(nest.headArgument, argument);
  std::optional<Combiner> combiner = nest.getCombiner();
  auto term = combiner && combiner->isFloatSum()
                  ? combiner->getTerm().getDefiningOp<arith::MulFOp>()
                  : nullptr;
  if (!term)
    return evaluate(nest.head, operands, nest.headResult, guard, mapping)
        .front();
  Scalars factors =
      evaluate(nest.head, operands, term.getOperands(), guard, mapping);
  return math::FmaOp::create(*this, factors[0], factors[1], argument);
}

void BlockBuilder::addTail(const Nest &nest, ArrayRef<Run> runs,
                           ValueRange anchored) {
  auto operands = llvm::map_to_vector<1>(
      runs, [&](const Run &run) { return loadOperands(nest.tail, run); });
  for (auto [run, loaded] : llvm::zip_equal(runs, operands)) {
    size_t count = anchored.empty() ? 0 : run.lanes;
    finishRun(nest, run, loaded, anchored.take_front(count));
    anchored = anchored.drop_front(count);
  }
}

void BlockBuilder::finishRun(const Nest &nest, const Run &run,
                             const Operands &operands, ValueRange anchored) {
  Scalars results;
  for (const Element &write : nest.writes)
    results.push_back(write.scalar);
  addIf(run.guard, [&] {
    Run present = run;
    present.guard = {};
    SmallVector<Scalars, 1> written(results.size());
    for (int64_t lane : llvm::seq(run.lanes)) {
      IRMapping mapping;
      if (!anchored.empty()) {
        Value result = nest.anchor->getResult(0);
        mapping.map(result,
                    convertFloat(anchored[lane], getElementTypeOrSelf(result)));
      }
      Scalars values = evaluate(nest.tail, operands[lane], results,
                                isPresent(present, lane), mapping);
      for (auto [elements, value] : llvm::zip_equal(written, values))
        elements.push_back(value);
    }
    for (auto [write, elements] : llvm::zip_equal(nest.writes, written))
      store(write.access, present, elements);
  });
}
