//===- AssertSizes.cpp - Check what ops assume of sizes -------------------===//

#include "TensorAssertions.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_ASSERTSIZESPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static Value buildComparison(ImplicitLocOpBuilder &b,
                             arith::CmpIPredicate predicate, Value lhs,
                             const Extent &rhs) {
  return arith::CmpIOp::create(b, predicate, lhs,
                               rhs.buildValue(b, b.getLoc()));
}

/// Asserts that loops of `extents` keep the index `map` within `size`, if they
/// run.
static void assertWindowFits(ImplicitLocOpBuilder &b, AffineMap map,
                             ArrayRef<Extent> extents, const Extent &size) {
  std::optional<View> index = View{{}, {}, {size}, {1}}.through(map, extents);
  if (!index)
    return;
  Offset first = index->offset;
  Offset last = index->offset;
  for (auto [extent, step] : llvm::zip_equal(extents, index->strides)) {
    Offset &end = step.getFactor() < 0 ? first : last;
    end += extent * step;
    end += step * -1;
  }
  // The verifier has checked the rest.
  if (first.getStatic() && last.getStatic() && size.isStatic())
    return;

  Location loc = b.getLoc();
  Value starts = buildComparison(b, arith::CmpIPredicate::sge,
                                 first.buildValue(b, loc), 0);
  Value ends = buildComparison(b, arith::CmpIPredicate::slt,
                               last.buildValue(b, loc), size);
  Value fine = arith::AndIOp::create(b, starts, ends);
  for (const Extent &extent : extents)
    if (extent.getStatic().value_or(0) == 0)
      fine =
          arith::OrIOp::create(b, fine,
                               buildComparison(b, arith::CmpIPredicate::eq,
                                               extent.buildValue(b, loc), 0));
  cf::AssertOp::create(b, fine, "a window must fit its operand");
}

static void assertSizes(linalg::GenericOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Shape extents = getLoopExtents(op);
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type)
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    View view = View::of(operand.get());
    Shape original = view.sizes;
    for (auto [axis, size] : llvm::enumerate(view.sizes)) {
      auto loop = dyn_cast<AffineDimExpr>(map.getResult(axis));
      if (!loop) {
        assertWindowFits(b, map.getSubMap(axis), extents, size);
      } else if (const Extent &extent = extents[loop.getPosition()];
                 extent != size) {
        cf::AssertOp::create(
            b,
            buildComparison(b, arith::CmpIPredicate::eq,
                            size.buildValue(b, b.getLoc()), extent),
            "operands that share a loop must agree on its extent");
        size = extent;
      }
    }
    // A result takes its sizes from its destination, and one size needs one
    // name.
    if (op.isDpsInit(&operand) && view.sizes != original)
      operand.set(view.buildAs(b, b.getLoc(), type));
  }
}

namespace {
struct AssertSizesPass : ingot::impl::AssertSizesPassBase<AssertSizesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto generic = dyn_cast<linalg::GenericOp>(op))
        assertSizes(generic);
      else
        assertTensorSizes(op);
    });
  }
};
} // namespace
