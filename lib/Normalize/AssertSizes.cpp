//===- AssertSizes.cpp - Check what ops assume of sizes -------------------===//

#include "TensorAssertions.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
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

/// Builds the least and the greatest value of `index`, which may divide, over
/// loops of `extents`. Where a loop occurs twice they may be too far apart.
static std::pair<Value, Value> buildInterval(ImplicitLocOpBuilder &b,
                                             AffineExpr index,
                                             ArrayRef<Extent> extents) {
  auto build = [&](const Extent &x) { return x.buildValue(b, b.getLoc()); };
  if (auto loop = dyn_cast<AffineDimExpr>(index))
    return {build(0), b.createOrFold<arith::SubIOp>(
                          build(extents[loop.getPosition()]), build(1))};
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return {build(constant.getValue()), build(constant.getValue())};

  auto binary = cast<AffineBinaryOpExpr>(index);
  auto [low, high] = buildInterval(b, binary.getLHS(), extents);
  auto [by, byHigh] = buildInterval(b, binary.getRHS(), extents);
  auto sorted = [&](Value lhs, Value rhs) -> std::pair<Value, Value> {
    return {b.createOrFold<arith::MinSIOp>(lhs, rhs),
            b.createOrFold<arith::MaxSIOp>(lhs, rhs)};
  };
  switch (index.getKind()) {
  case AffineExprKind::Add:
    return {b.createOrFold<arith::AddIOp>(low, by),
            b.createOrFold<arith::AddIOp>(high, byHigh)};
  case AffineExprKind::Mul:
    return sorted(b.createOrFold<arith::MulIOp>(low, by),
                  b.createOrFold<arith::MulIOp>(high, by));
  case AffineExprKind::FloorDiv:
    return sorted(b.createOrFold<arith::FloorDivSIOp>(low, by),
                  b.createOrFold<arith::FloorDivSIOp>(high, by));
  case AffineExprKind::CeilDiv:
    return sorted(b.createOrFold<arith::CeilDivSIOp>(low, by),
                  b.createOrFold<arith::CeilDivSIOp>(high, by));
  default:
    // A remainder is at most its dividend, unless that may be negative.
    Value most = b.createOrFold<arith::SubIOp>(by, build(1));
    Value wraps =
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, low, build(0));
    return {build(0),
            b.createOrFold<arith::SelectOp>(
                wraps, most, b.createOrFold<arith::MinSIOp>(high, most))};
  }
}

/// Asserts that loops of `extents` keep the index `map` within `size`, if they
/// run.
static void assertWindowFits(ImplicitLocOpBuilder &b, AffineMap map,
                             ArrayRef<Extent> extents, const Extent &size) {
  Location loc = b.getLoc();
  OpFoldResult least;
  OpFoldResult most;
  if (auto index = View{{}, {}, {size}, {1}}.through(map, extents)) {
    Offset first = index->offset;
    Offset last = index->offset;
    for (auto [extent, step] : llvm::zip_equal(extents, index->strides)) {
      Offset &end = step.getFactor() < 0 ? first : last;
      end += extent * step;
      end += step * -1;
    }
    least = first.build(b, loc);
    most = last.build(b, loc);
  } else {
    std::tie(least, most) = buildInterval(b, map.getResult(0), extents);
  }
  // Upstream's verifier tries only the first and the last iteration.
  if (getConstantIntValue(least).value_or(-1) >= 0 && size.isStatic() &&
      getConstantIntValue(most).value_or(INT64_MAX) < size.getFactor())
    return;

  Value starts =
      buildComparison(b, arith::CmpIPredicate::sge,
                      getValueOrCreateConstantIndexOp(b, loc, least), 0);
  Value ends =
      buildComparison(b, arith::CmpIPredicate::slt,
                      getValueOrCreateConstantIndexOp(b, loc, most), size);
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
