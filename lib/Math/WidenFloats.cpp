//===- WidenFloats.cpp - Compute f16 and bf16 in f32 ----------------------===//
//
// Upstream's emulation passes skip math.fma, and mark their conversions so that
// later folds may drop the rounding, which would let fusion change results.
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_WIDENFLOATSPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static bool isNarrow(Term x) {
  return isa<Float16Type, BFloat16Type>(x.getElementType());
}

static Terms widen(Operation *op, ArrayRef<Term> operands) {
  if (llvm::none_of(operands, isNarrow) ||
      isa<arith::ExtFOp, arith::TruncFOp, arith::BitcastOp, arith::SelectOp>(
          op))
    return {};
  Term x = operands.front();
  Type narrow = x.getElementType();
  // Every subnormal f16 is a normal f32.
  if (isa<math::IsNormalOp>(op) && narrow.isF16()) {
    Term a = abs(toF32(x));
    return {(a >= 0x1p-14) & (a < kInfinity)};
  }

  ImplicitLocOpBuilder &builder = x.getBuilder();
  SmallVector<Value> wideOperands;
  for (Term operand : operands)
    wideOperands.push_back(
        (isNarrow(operand) ? toF32(operand) : operand).getValue());
  Operation *wide = builder.clone(*op);
  wide->setOperands(wideOperands);

  Terms results;
  for (Value result : wide->getResults()) {
    Term term(builder, result);
    if (isNarrow(term)) {
      result.setType(withElementType(result.getType(), builder.getF32Type()));
      term = term.cast<arith::TruncFOp>(narrow);
    }
    results.push_back(term);
  }
  return results;
}

} // namespace formula

namespace {
struct WidenFloatsPass : impl::WidenFloatsPassBase<WidenFloatsPass> {
  void runOnOperation() override {
    formula::rewriteArithmetic(getOperation(), formula::widen);
  }
};
} // namespace

} // namespace mlir::ingot
