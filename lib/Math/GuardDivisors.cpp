//===- GuardDivisors.cpp - Integer divisions that cannot trap -------------===//

#include "Rewrite.h"
#include "ingot/Analysis/Divisions.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GUARDDIVISORSPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static void guardDivisor(Operation *op) {
  if (!dividesIntegers(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Term dividend(b, op->getOperand(0));
  Term divisor(b, op->getOperand(1));
  auto type = dyn_cast<IntegerType>(divisor.getElementType());
  if (!type || !isMachineNumber(type) || divisor.getConstant().value_or(0) > 0)
    return;

  Term traps = divisor == 0;
  if (dividesSignedIntegers(op)) {
    // A lane that is masked off may have poison as its dividend, which a select
    // keeps out and a conjunction would not.
    Term isLowest = dividend == llvm::minIntN(type.getWidth());
    traps = select(divisor == -1, isLowest, traps);
  }
  op->setOperand(1, select(traps, 1, divisor).getValue());
}

} // namespace formula

namespace {
struct GuardDivisorsPass : impl::GuardDivisorsPassBase<GuardDivisorsPass> {
  void runOnOperation() override {
    getOperation()->walk(formula::guardDivisor);
  }
};
} // namespace

} // namespace mlir::ingot
