//===- ExpandFunctions.cpp - Replace math ops by formulas -----------------===//
//
// Upstream's expansions are not used: most exist for f32 only, and several lose
// their accuracy somewhere, as sin does at large angles.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"
#include "Rewrite.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDFUNCTIONSPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static Term isNormal(Term x) {
  Term a = abs(x);
  return (a >= std::ldexp(1, 1 - x.getExponentBias())) & (a < kInfinity);
}

static Terms expandFunction(Operation *op, ArrayRef<Term> operands) {
  Term x = operands.front();
  Term y = operands.back();
  auto nonpositive =
      getIngotDialect(op->getContext()).getNonpositiveAttrHelper();
  return TypeSwitch<Operation *, Terms>(op)
      .Case([&](math::ExpOp) {
        return Terms{nonpositive.isAttrPresent(op) ? expOfNonpositive(x)
                                                   : exp(x)};
      })
      .Case([&](math::Exp2Op) { return Terms{exp2(x)}; })
      .Case([&](math::ExpM1Op) { return Terms{expm1(x)}; })
      .Case([&](math::LogOp) { return Terms{log(x)}; })
      .Case([&](math::Log2Op) { return Terms{log2(x)}; })
      .Case([&](math::Log10Op) { return Terms{log10(x)}; })
      .Case([&](math::Log1pOp) { return Terms{log1p(x)}; })
      .Case([&](math::SinhOp) { return Terms{sinh(x)}; })
      .Case([&](math::CoshOp) { return Terms{cosh(x)}; })
      .Case([&](math::TanhOp) { return Terms{tanh(x)}; })
      .Case([&](math::AsinhOp) { return Terms{asinh(x)}; })
      .Case([&](math::AcoshOp) { return Terms{acosh(x)}; })
      .Case([&](math::AtanhOp) { return Terms{atanh(x)}; })
      .Case([&](math::ErfOp) { return Terms{erf(x)}; })
      .Case([&](math::ErfcOp) { return Terms{erfc(x)}; })
      .Case([&](math::SinOp) { return Terms{sin(x)}; })
      .Case([&](math::CosOp) { return Terms{cos(x)}; })
      .Case([&](math::SincosOp) { return Terms{sin(x), cos(x)}; })
      .Case([&](math::TanOp) { return Terms{tan(x)}; })
      .Case([&](math::AsinOp) { return Terms{asin(x)}; })
      .Case([&](math::AcosOp) { return Terms{acos(x)}; })
      .Case([&](math::AtanOp) { return Terms{atan(x)}; })
      .Case([&](math::Atan2Op) { return Terms{atan2(x, y)}; })
      .Case([&](math::PowFOp) { return Terms{pow(x, y)}; })
      .Case([&](math::FPowIOp) { return Terms{powFloatToInteger(x, y)}; })
      .Case([&](math::IPowIOp) { return Terms{powIntegerToInteger(x, y)}; })
      .Case([&](math::CbrtOp) { return Terms{cbrt(x)}; })
      .Case([&](math::RsqrtOp) { return Terms{1 / sqrt(x)}; })
      .Case([&](math::IsNaNOp) { return Terms{isNaN(x)}; })
      .Case([&](math::IsInfOp) { return Terms{abs(x) == kInfinity}; })
      .Case([&](math::IsFiniteOp) { return Terms{abs(x) < kInfinity}; })
      .Case([&](math::IsNormalOp) { return Terms{isNormal(x)}; })
      .Case([&](arith::RemFOp) { return Terms{fmod(x, y)}; })
      .Default(Terms{});
}

/// Returns the division of `1 / (1 + exp)`, if that is all that `exp` is for.
static arith::DivFOp findLogistic(ImplicitLocOpBuilder &b, math::ExpOp exp) {
  auto getOnlyUser = [](Operation *op) {
    return op->hasOneUse() ? *op->user_begin() : nullptr;
  };
  auto isOne = [&](Value value) { return Term(b, value).getConstant() == 1; };
  auto sum = dyn_cast_if_present<arith::AddFOp>(getOnlyUser(exp));
  if (!sum || llvm::none_of(sum.getOperands(), isOne))
    return {};
  auto quotient = dyn_cast_if_present<arith::DivFOp>(getOnlyUser(sum));
  return quotient && isOne(quotient.getLhs()) ? quotient : nullptr;
}

static void expandLogistics(Operation *root) {
  SmallVector<math::ExpOp> exps;
  root->walk([&](math::ExpOp exp) { exps.push_back(exp); });
  for (math::ExpOp exp : exps) {
    ImplicitLocOpBuilder b(exp.getLoc(), exp);
    Term x(b, exp.getOperand());
    arith::DivFOp quotient = isMachineNumber(exp.getType()) && x.isF32()
                                 ? findLogistic(b, exp)
                                 : nullptr;
    if (!quotient)
      continue;
    Operation *sum = quotient.getRhs().getDefiningOp();
    quotient.replaceAllUsesWith(logistic(-x).getValue());
    quotient.erase();
    sum->erase();
    exp.erase();
  }
}

} // namespace formula

namespace {
struct ExpandFunctionsPass
    : impl::ExpandFunctionsPassBase<ExpandFunctionsPass> {
  void runOnOperation() override {
    formula::expandLogistics(getOperation());
    formula::rewriteArithmetic(
        getOperation(), [](Operation *op, ArrayRef<formula::Term> operands) {
          Type type = operands.front().getElementType();
          if (!type.isF32() && !type.isF64() && !type.isIntOrIndex())
            return formula::Terms{};
          return formula::expandFunction(op, operands);
        });
  }
};
} // namespace

} // namespace mlir::ingot
