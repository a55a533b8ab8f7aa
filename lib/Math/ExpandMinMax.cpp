//===- ExpandMinMax.cpp - Minimum and maximum as selects ------------------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"
#include "ingot/Target/Target.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDMINMAXPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static bool isNeverNaN(Term x) {
  std::optional<double> constant = x.getConstant();
  return constant && !std::isnan(*constant);
}

/// Applies `bound`, which keeps only the NaN of its first operand, so that a
/// NaN in either is kept.
static Term propagateNaN(Term (*bound)(Term, Term), Term a, Term b) {
  if (isNeverNaN(b))
    return bound(a, b);
  if (isNeverNaN(a))
    return bound(b, a);
  Term bounded = bound(a, b);
  return select(isNaN(b), b, bounded);
}

/// Applies `bound` so that a NaN yields to the other operand. LLVM could do
/// this, but narrows it to f16 where it can, and then calls fmaxf.
static Term ignoreNaN(Term (*bound)(Term, Term), Term a, Term b) {
  if (isNeverNaN(b))
    return bound(b, a);
  Term bounded = bound(a, b);
  return isNeverNaN(a) ? bounded : select(isNaN(a), b, bounded);
}

/// Returns whether `x` is a sum or a difference that no fold can remove.
static bool isComputed(Term x) {
  Operation *op = x.getValue().getDefiningOp();
  return isa_and_present<arith::AddFOp, arith::SubFOp>(op) &&
         llvm::none_of(op->getOperands(), [&](Value operand) {
           return Term(x.getBuilder(), operand).getConstant().has_value();
         });
}

/// Replaces `atLeast` of a vector and a constant by one integer instruction,
/// which needs no mask. The only NaN that RISC-V computes is positive, and so
/// is above every number as a signed integer, and below every negative one as
/// an unsigned integer.
static Terms boundBits(Operation *op, ArrayRef<Term> operands) {
  auto below = operands[0].getValue().getDefiningOp<arith::CmpFOp>();
  if (!isa<arith::SelectOp>(op) || !below || !isa<VectorType>(below.getType()))
    return {};
  Term low = operands[1];
  Term x = operands[2];
  if (below.getPredicate() != arith::CmpFPredicate::OLT ||
      below.getLhs() != x.getValue() || below.getRhs() != low.getValue() ||
      !isNeverNaN(low) || !isComputed(x))
    return {};
  if (std::signbit(low.getConstant().value_or(0)))
    return {fromBits(asBits(x).apply<arith::MinUIOp>(asBits(low)))};
  return {fromBits(asBits(x).apply<arith::MaxSIOp>(asBits(low)))};
}

static Terms expandMinMax(Operation *op, ArrayRef<Term> operands,
                          const Target &target) {
  if (isa<arith::MaxNumFOp, arith::MinNumFOp>(op) && target.isRISCV() &&
      operands[0].getElementType().getIntOrFloatBitWidth() <=
          target.scalarFloatBits)
    return {};
  // A GPU has an f32 instruction for each.
  if (target.isGpu() && !isa<math::ClampFOp>(op) &&
      getElementTypeOrSelf(op->getResult(0)).isF32())
    return {};
  if (isa<arith::MaximumFOp>(op))
    return {propagateNaN(atLeast, operands[0], operands[1])};
  if (isa<arith::MinimumFOp>(op))
    return {propagateNaN(atMost, operands[0], operands[1])};
  if (isa<arith::MaxNumFOp>(op))
    return {ignoreNaN(atLeast, operands[0], operands[1])};
  if (isa<arith::MinNumFOp>(op))
    return {ignoreNaN(atMost, operands[0], operands[1])};
  if (isa<math::ClampFOp>(op))
    return {propagateNaN(
        atLeast, propagateNaN(atMost, operands[0], operands[2]), operands[1])};
  return {};
}

} // namespace formula

namespace {
struct ExpandMinMaxPass : impl::ExpandMinMaxPassBase<ExpandMinMaxPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    formula::rewriteArithmetic(
        getOperation(), [&](Operation *op, ArrayRef<formula::Term> operands) {
          return formula::expandMinMax(op, operands, *target);
        });
    if (target->isRISCV())
      formula::rewriteArithmetic(getOperation(), formula::boundBits);
  }
};
} // namespace

} // namespace mlir::ingot
