//===- VerifyArithmetic.cpp - Refuse what would need a library ------------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_VERIFYARITHMETICPASS
#include "ingot/Math/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether LLVM compiles the math or arith `op` to instructions, given
/// types that the processor has.
static bool hasInstructions(Operation *op) {
  if (isa<arith::ArithDialect>(op->getDialect()))
    return !isa<arith::RemFOp, arith::ScalingExtFOp, arith::ScalingTruncFOp>(
        op);
  return isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
             math::CountLeadingZerosOp, math::CountTrailingZerosOp,
             math::CtPopOp, math::FloorOp, math::FmaOp, math::RoundEvenOp,
             math::RoundOp, math::SqrtOp, math::TruncOp>(op);
}

/// Returns whether `op` needs no library even on integers of over 64 bits.
static bool takesAnyInteger(Operation *op) {
  return !isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
              arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
              arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp,
              arith::FPToUIOp, math::IPowIOp, math::FPowIOp>(op);
}

static LogicalResult verifyComputable(Operation *op) {
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp>(op))
    return success();
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    if (formula::isMachineNumber(type) ||
        (getElementTypeOrSelf(type).isInteger() && takesAnyInteger(op)))
      continue;
    return emitError(op->getLoc(), "'")
           << op->getName() << "' is not supported on " << type
           << "; expected f16, bf16, f32, f64 or an integer of up to 64 bits";
  }
  if (auto truncate = dyn_cast<arith::TruncFOp>(op))
    if (std::optional<arith::RoundingMode> mode = truncate.getRoundingmode())
      return emitError(op->getLoc(), "'arith.truncf' cannot round '")
             << stringifyEnum(*mode) << "'; it only rounds to nearest even";
  if (!hasInstructions(op))
    return emitError(op->getLoc(), "'")
           << op->getName() << "' on " << types.front()
           << " has no expansion, and would need a math library";
  return success();
}

namespace {
struct VerifyArithmeticPass
    : ingot::impl::VerifyArithmeticPassBase<VerifyArithmeticPass> {
  void runOnOperation() override {
    auto visit = [](Operation *op) { return WalkResult(verifyComputable(op)); };
    if (getOperation()->walk(visit).wasInterrupted())
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
