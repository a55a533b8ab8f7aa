//===- ExpandConversions.cpp - Convert f16 and bf16 inline ----------------===//
//
// Every conversion goes through f32. Rounding to nearest twice can land on the
// wrong side of a tie, so all steps but the last round to odd: they truncate,
// and set the lowest bit if that lost anything.
//
//===----------------------------------------------------------------------===//

#include "Halves.h"
#include "Rewrite.h"
#include "ingot/Math/Passes.h"
#include "ingot/Target/Target.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_EXPANDCONVERSIONSPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static Term roundToOddF32(Term x) {
  if (x.isF32())
    return x;
  Term nearest = toF32(x);
  Term back = toF64(nearest);
  Term bits = asBits(nearest);
  Term truncated = select(abs(back) > abs(x), bits - 1, bits);
  return fromBits(select(back != x, truncated | 1, bits));
}

/// Converts an integer with `Cast` to an f32 that rounds to `narrow` as the
/// integer itself does.
template <typename Cast>
static Term integerToF32(Term x, Type narrow) {
  Builder &b = x.getBuilder();
  unsigned width = x.getElementType().getIntOrFloatBitWidth();
  // An integer that f32 cannot hold overflows f16 anyway.
  if (width <= 24 || narrow.isF16())
    return x.cast<Cast>(b.getF32Type());
  if (width > 53) {
    constexpr int64_t kLostBits = (1 << (64 - 53)) - 1;
    Term odd = (x | ((x & kLostBits) + kLostBits)) & ~kLostBits;
    x = select(abs(x.cast<Cast>(b.getF64Type())) < 0x1p53, x, odd);
  }
  return roundToOddF32(x.cast<Cast>(b.getF64Type()));
}

/// LLVM broadcasts the bits of an integer as floats with a slow shuffle. Behind
/// a fence, which is no instruction, they are an operand like any other.
static Term keepAsFloat(Term x) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  auto fence = LLVM::CallIntrinsicOp::create(
      b, x.getElementType(), b.getStringAttr("llvm.arithmetic.fence"),
      x.getValue());
  return {b, fence.getResult(0)};
}

static Terms expandConversion(Operation *op, ArrayRef<Term> operands,
                              const Target &target) {
  Term x = operands.front();
  Type to = getElementTypeOrSelf(op->getResult(0));
  bool convertsF16 = isa<VectorType>(x.getValue().getType())
                         ? target.convertsHalves
                         : target.scalarHalves;
  Type from = x.getElementType();
  if (isa<arith::ExtFOp>(op) && isMachineNumber(to) &&
      (from.isBF16() || (from.isF16() && !convertsF16))) {
    Term wide = from.isBF16() ? extendBF16(x) : extendF16(x);
    if (from.isBF16() && target.scalable &&
        !isa<VectorType>(x.getValue().getType()))
      wide = keepAsFloat(wide);
    return {to.isF32() ? wide : toF64(wide)};
  }

  if (auto truncate = dyn_cast<arith::TruncFOp>(op)) {
    // Naming the default mode would select a constrained intrinsic.
    if (truncate.getRoundingmode() == arith::RoundingMode::to_nearest_even)
      truncate.removeRoundingmodeAttr();
    if (truncate.getRoundingmode())
      return {};
  }
  if (!to.isF16() && !to.isBF16())
    return {};
  auto round = [&](Term wide) {
    if (to.isBF16())
      return roundToBF16(wide);
    return convertsF16 ? wide.cast<arith::TruncFOp>(to) : roundToF16(wide);
  };
  if (isa<arith::TruncFOp>(op))
    return {round(roundToOddF32(x))};
  if (isa<arith::SIToFPOp>(op))
    return {round(integerToF32<arith::SIToFPOp>(x, to))};
  if (isa<arith::UIToFPOp>(op))
    return {round(integerToF32<arith::UIToFPOp>(x, to))};
  return {};
}

} // namespace formula

namespace {
struct ExpandConversionsPass
    : impl::ExpandConversionsPassBase<ExpandConversionsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    formula::rewriteArithmetic(
        getOperation(), [&](Operation *op, ArrayRef<formula::Term> operands) {
          return formula::expandConversion(op, operands, *target);
        });
  }
};
} // namespace

} // namespace mlir::ingot
