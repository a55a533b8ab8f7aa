//===- WidenSums.cpp - Sums of 16-bit floats accumulate in f32 ------------===//

#include "Generics.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static void widenSum(linalg::GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() == 0)
    return;
  Value result = op.getResult(0);
  std::optional<Accumulation> sum = Accumulation::match(result);
  if (!sum || !isa<arith::AddFOp>(sum->combiner) ||
      !sum->combiner->hasOneUse() || !sum->element.getType().isFloat(16))
    return;
  Type narrow = sum->element.getType();
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type wide = b.getF32Type();
  Value initial = arith::ConstantOp::create(
      b, b.getFloatAttr(wide, sum->initial.convertToDouble()));
  Value empty = buildEmpty(b, b.getLoc(), getShape(result), wide);
  op.getDpsInitOperand(0)->set(
      linalg::FillOp::create(b, initial, empty).getResult(0));
  result.setType(empty.getType());

  b.setInsertionPoint(sum->combiner);
  auto widen = [&](Value x) { return buildFloatCast(b, b.getLoc(), x, wide); };
  Value term;
  if (auto product = sum->element.getDefiningOp<arith::MulFOp>()) {
    Value lhs = widen(product.getLhs());
    term = arith::MulFOp::create(b, lhs, widen(product.getRhs()));
  } else {
    term = widen(sum->element);
  }
  Value running = op.getRegionOutputArgs().front();
  running.setType(wide);
  sum->combiner->setOperands({running, term});
  sum->combiner->getResult(0).setType(wide);
  eraseDeadOps(op);

  b.setInsertionPointAfter(op);
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  Value rounded = buildTensorCast(b, b.getLoc(), result, narrow);
  for (OpOperand *use : uses)
    use->set(rounded);
}

namespace {
struct WidenSumsPass : ingot::impl::WidenSumsPassBase<WidenSumsPass> {
  void runOnOperation() override { getOperation()->walk(widenSum); }
};
} // namespace
