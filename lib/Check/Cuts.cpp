//===- Cuts.cpp - A model, up to one of its nodes -------------------------===//

#include "ingot/Check/Cuts.h"

#include "ingot/Analysis/InputDependence.h"
#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::check;

/// Calls `visit` with each op that reads the elements of `tensor`.
static void forEachReader(Value tensor, function_ref<void(Operation *)> visit) {
  for (Operation *user : tensor.getUsers()) {
    if (isa<ViewOp>(user))
      forEachReader(user->getResult(0), visit);
    else if (!isa<tensor::DimOp>(user))
      visit(user);
  }
}

/// Returns whether later insertions go on to fill `tensor`, whose other
/// elements may be undefined until then.
static bool isBeingFilled(Value tensor) {
  return tensor.getDefiningOp<tensor::InsertSliceOp>() &&
         llvm::any_of(tensor.getUsers(), [&](Operation *user) {
           auto insertion = dyn_cast<tensor::InsertSliceOp>(user);
           return insertion && insertion.getDest() == tensor;
         });
}

Cuts::Cuts(ModuleOp module)
    : module(module), body(&module.lookupSymbol<func::FuncOp>("main").front()) {
  InputDependence dependence(body->getParentOp());
  SmallVector<Operation *> computations;
  std::string node;
  for (Operation &op : *body) {
    if (!dependence.isComputedBy(&op))
      continue;
    std::string previous = std::exchange(node, getNodeName(op.getLoc()));
    if (node.empty() || node != previous)
      lastOps.emplace_back();
    lastOps.back() = &op;
    computations.push_back(&op);
  }
  size_t cut = 0;
  for (Operation &op : *body) {
    cutAfter[&op] = cut;
    cut += cut < size() && &op == lastOps[cut];
  }

  for (Operation *op : computations) {
    for (Value result : op->getResults()) {
      if (!isa<RankedTensorType>(result.getType()) || isBeingFilled(result))
        continue;
      Tap tap{result, cutAfter[op], 0};
      forEachReader(result, [&](Operation *reader) {
        tap.end =
            std::max(tap.end, cutAfter[body->findAncestorOpInBlock(*reader)]);
      });
      if (tap.first < tap.end)
        taps.push_back(tap);
    }
  }
}

std::string Cuts::getNode(size_t cut) const {
  return getNodeName(lastOps[cut]->getLoc());
}

std::optional<size_t> Cuts::findProducer(size_t output) const {
  Value tensor = body->getTerminator()->getOperand(output);
  while (auto view = tensor.getDefiningOp<ViewOp>())
    tensor = view.getSource();
  auto tap = std::ranges::find(taps, tensor, &Tap::tensor);
  return tap == taps.end() ? std::nullopt : std::optional(tap->first);
}

SmallVector<size_t> Cuts::getLiveTaps(size_t cut) const {
  return llvm::filter_to_vector(llvm::seq(taps.size()), [&](size_t tap) {
    return taps[tap].first <= cut && cut < taps[tap].end;
  });
}

OwningOpRef<ModuleOp> Cuts::cloneUpTo(size_t cut,
                                      ArrayRef<size_t> outputs) const {
  IRMapping mapping;
  OwningOpRef<ModuleOp> clone =
      cast<ModuleOp>(ModuleOp(module)->clone(mapping));
  Operation *last = mapping.lookup(lastOps[cut]);
  Block *block = last->getBlock();
  while (&block->back() != last)
    block->back().erase();

  MLIRContext *context = last->getContext();
  auto b = OpBuilder::atBlockEnd(block);
  SmallVector<Value> results;
  SmallVector<Attribute> ports;
  for (size_t tap : outputs) {
    results.push_back(mapping.lookup(taps[tap].tensor));
    ports.push_back(PortAttr::get(
        context, b.getStringAttr("tap" + Twine(tap)),
        cast<RankedTensorType>(results.back().getType()), nullptr));
  }
  func::ReturnOp::create(b, last->getLoc(), results);
  cast<func::FuncOp>(block->getParentOp())
      .setType(b.getFunctionType(block->getArgumentTypes(),
                                 ValueRange(results).getTypes()));
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
    if (isOpTriviallyDead(&op))
      op.erase();

  auto attribute = getIngotDialect(context).getInterfaceAttrHelper();
  InterfaceAttr interface = attribute.getAttr(*clone);
  attribute.setAttr(*clone, InterfaceAttr::get(context, interface.getInputs(),
                                               b.getArrayAttr(ports),
                                               interface.getDimensions()));
  return clone;
}
