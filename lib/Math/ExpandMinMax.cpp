//===- ExpandMinMax.cpp - Minimum and maximum as selects ------------------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"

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

static Terms expandMinMax(Operation *op, ArrayRef<Term> operands) {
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
    formula::rewriteArithmetic(getOperation(), formula::expandMinMax);
  }
};
} // namespace

} // namespace mlir::ingot
