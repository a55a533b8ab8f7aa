//===- RestateSizes.cpp - Keep the way back to a size short ---------------===//

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RESTATESIZESPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Builds a view of all of `tensor`, although that changes nothing.
static Value buildWholeView(OpBuilder &b, Location loc, Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  Shape shape = getShape(tensor);
  SmallVector<OpFoldResult> sizes;
  for (auto [axis, size] : llvm::enumerate(shape))
    sizes.push_back(type.isDynamicDim(axis) ? size.buildValue(b, loc)
                                            : size.build(b, loc));
  return ViewOp::create(b, loc, tensor, b.getIndexAttr(0), sizes,
                        buildExtents(b, loc, getDenseStrides(shape)));
}

namespace {
struct RestateSizesPass : ingot::impl::RestateSizesPassBase<RestateSizesPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().getBody().walk([&](Operation *op) { visit(op); });
    steps.clear();
  }

private:
  void visit(Operation *op);

  /// A bound on the ops between a value and where its sizes are stated.
  DenseMap<Value, unsigned> steps;
};
} // namespace

void RestateSizesPass::visit(Operation *op) {
  OpBuilder b(op);
  if (auto dim = dyn_cast<tensor::DimOp>(op);
      dim && steps.lookup(dim.getSource()) >= every) {
    dim.replaceAllUsesWith(
        Extent::of(dim.getResult()).buildValue(b, op->getLoc()));
    return;
  }
  unsigned most = 0;
  // A view states its sizes, so its source does not count.
  for (Value operand : op->getOperands().drop_front(isa<ViewOp>(op) ? 1 : 0))
    most = std::max(most, steps.lookup(operand));
  auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op);
  for (OpResult result : op->getResults()) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    if (type ? type.hasStaticShape() : !result.getType().isIndex())
      continue;
    if (!type || !destinationStyle) {
      steps[result] = most + 1;
      continue;
    }
    OpOperand *destination = destinationStyle.getTiedOpOperand(result);
    // An empty destination stays recognisable, and its sizes were restated.
    if (steps.lookup(destination->get()) >= every &&
        !isa_and_present<tensor::EmptyOp, linalg::FillOp>(
            destination->get().getDefiningOp()))
      destination->set(buildWholeView(b, op->getLoc(), destination->get()));
    steps[result] = steps.lookup(destination->get()) + 1;
  }
}
