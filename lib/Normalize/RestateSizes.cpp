//===- RestateSizes.cpp - Keep the way back to a size short ---------------===//

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/Passes.h"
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
    DenseMap<Value, unsigned> chainLengths;
    getOperation().walk<WalkOrder::PreOrder>(
        [&](DestinationStyleOpInterface op) {
          for (OpResult result : op->getResults()) {
            auto type = dyn_cast<RankedTensorType>(result.getType());
            if (!type || type.hasStaticShape())
              continue;
            OpOperand *destination = op.getTiedOpOperand(result);
            unsigned length = chainLengths.lookup(destination->get());
            if (length >= every) {
              OpBuilder b(op);
              destination->set(
                  buildWholeView(b, op.getLoc(), destination->get()));
              length = 0;
            }
            chainLengths[result] = length + 1;
          }
        });
  }
};
} // namespace
