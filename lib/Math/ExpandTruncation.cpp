//===- ExpandTruncation.cpp - Round towards zero in other ways ------------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDTRUNCATIONPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

/// Returns whether `x` has no fraction, as when it was rounded and then
/// clamped.
static bool isWhole(Term x, int depth = 4) {
  if (std::optional<double> constant = x.getConstant())
    return *constant == std::floor(*constant);
  Operation *op = x.getValue().getDefiningOp();
  if (isa_and_present<math::CeilOp, math::FloorOp, math::RoundEvenOp,
                      math::RoundOp>(op))
    return true;
  return depth > 0 &&
         isa_and_present<arith::MaximumFOp, arith::MaxNumFOp, arith::MinimumFOp,
                         arith::MinNumFOp, arith::SelectOp>(op) &&
         llvm::all_of(op->getOperands().take_back(2), [&](Value operand) {
           return isWhole({x.getBuilder(), operand}, depth - 1);
         });
}

static Term dropFraction(Term x) {
  return isWhole(x) ? x : copySign(floor(abs(x)), x);
}

static Term convertToInteger(Term x, IntegerType type, bool isUnsigned) {
  unsigned width = type.getWidth() <= 32 ? 32 : 64;
  IntegerType word = x.getBuilder().getIntegerType(width);
  x = dropFraction(x);
  if (type.getWidth() < width)
    return x.cast<LLVM::LrintOp>(word).cast<arith::TruncIOp>(type);
  if (!isUnsigned)
    return x.cast<LLVM::LrintOp>(word);
  // The upper half of the range has the bits of the negative numbers.
  double range = std::ldexp(1, static_cast<int>(width));
  return select(x >= range / 2, x - range, x).cast<LLVM::LrintOp>(word);
}

static Terms expandTruncation(Operation *op, ArrayRef<Term> operands) {
  Term x = operands.front();
  auto vector = dyn_cast<VectorType>(x.getValue().getType());
  if (!vector || !vector.isScalable())
    return {};
  if (isa<math::TruncOp>(op))
    return {dropFraction(x)};
  if (!isa<arith::FPToSIOp, arith::FPToUIOp>(op) ||
      !isMachineNumber(op->getResult(0).getType()))
    return {};
  return {convertToInteger(
      x, cast<IntegerType>(getElementTypeOrSelf(op->getResult(0))),
      isa<arith::FPToUIOp>(op))};
}

} // namespace formula

namespace {
struct ExpandTruncationPass
    : impl::ExpandTruncationPassBase<ExpandTruncationPass> {
  void runOnOperation() override {
    formula::rewriteArithmetic(getOperation(), formula::expandTruncation);
  }
};
} // namespace

} // namespace mlir::ingot
