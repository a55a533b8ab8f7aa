//===- Rewrite.cpp - Replace ops by formulas ------------------------------===//

#include "Rewrite.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot::formula {

bool isMachineNumber(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() <= 64;
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

static bool isArithmetic(Operation *op) {
  return (isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) ||
          isa<vector::FMAOp, vector::ReductionOp>(op)) &&
         op->getNumOperands() > 0 &&
         llvm::all_of(op->getOperandTypes(), isMachineNumber) &&
         // The region of a mask holds exactly one op.
         !isa<vector::MaskOp>(op->getParentOp());
}

void rewriteArithmetic(
    Operation *root,
    function_ref<Terms(Operation *op, ArrayRef<Term> operands)> rewrite) {
  root->walk([&](Operation *op) {
    if (!isArithmetic(op))
      return;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    Terms operands;
    for (Value operand : op->getOperands())
      operands.emplace_back(builder, operand);
    Terms results = rewrite(op, operands);
    if (results.empty())
      return;
    for (auto [result, term] : llvm::zip_equal(op->getResults(), results))
      result.replaceAllUsesWith(term.getValue());
    op->erase();
  });
}

} // namespace mlir::ingot::formula
