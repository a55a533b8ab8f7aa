//===- InterleaveProducts.cpp - Wide products of even and odd lanes -------===//

#include "Rewrite.h"
#include "ingot/Math/Passes.h"
#include "ingot/Target/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_INTERLEAVEPRODUCTSPASS
#include "ingot/Math/Passes.h.inc"

namespace formula {

static constexpr int64_t kHalfBits = 32;

/// Returns whether the vector of i64 `x` is made of i32 lanes and of scalars,
/// by a product and at most a sum.
static bool isWideProduct(Value x, int depth = 2) {
  Operation *op = x.getDefiningOp();
  if (isa_and_present<arith::AddIOp, arith::MulIOp>(op))
    return depth > 0 && llvm::all_of(op->getOperands(), [&](Value operand) {
             return isWideProduct(operand, depth - 1);
           });
  if (isa_and_present<arith::ExtSIOp>(op))
    return getElementTypeOrSelf(op->getOperand(0)).isInteger(kHalfBits);
  APInt splat;
  return matchPattern(x, m_ConstantInt(&splat)) ||
         (isa_and_present<vector::BroadcastOp>(op) &&
          op->getOperand(0).getType().isInteger());
}

/// Builds the even lanes of such an `x`, or with a `parity` of 1 the odd ones.
static Term buildAlternateLanes(ImplicitLocOpBuilder &b, Value x,
                                int64_t parity) {
  int64_t lanes = cast<VectorType>(x.getType()).getNumElements();
  auto type = VectorType::get(lanes / 2, b.getI64Type());
  if (APInt splat; matchPattern(x, m_ConstantInt(&splat)))
    return {b, arith::ConstantOp::create(
                   b, DenseElementsAttr::get(type, ArrayRef(splat)))};
  Operation *op = x.getDefiningOp();
  Value first = op->getOperand(0);
  if (isa<vector::BroadcastOp>(op))
    return {b, vector::BroadcastOp::create(b, type, first)};
  if (!isa<arith::ExtSIOp>(op)) {
    Term lhs = buildAlternateLanes(b, first, parity);
    Term rhs = buildAlternateLanes(b, op->getOperand(1), parity);
    return isa<arith::AddIOp>(op) ? lhs + rhs : lhs * rhs;
  }
  if (parity != 0)
    first = vector::ShuffleOp::create(
        b, first, first,
        llvm::map_to_vector(llvm::seq(lanes),
                            [](int64_t lane) { return lane | 1; }));
  // `pmuldq` does this to its operands, so it costs nothing.
  Term pairs{b, vector::BitCastOp::create(b, type, first)};
  return (pairs << kHalfBits).apply<arith::ShRSIOp>(kHalfBits);
}

static Terms interleaveProduct(Operation *op, ArrayRef<Term> operands) {
  if (!isa<arith::TruncIOp>(op))
    return {};
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  auto shift = op->getOperand(0).getDefiningOp<arith::ShRSIOp>();
  if (!type || !shift || type.getRank() != 1 ||
      type.getNumElements() % 2 != 0 ||
      !type.getElementType().isInteger(kHalfBits) ||
      !operands[0].getElementType().isInteger(2 * kHalfBits) ||
      !isWideProduct(shift.getLhs()))
    return {};
  ImplicitLocOpBuilder &b = operands[0].getBuilder();
  auto bits =
      static_cast<int64_t>(Term(b, shift.getRhs()).getConstant().value_or(-1));
  if (bits < 0 || bits > kHalfBits)
    return {};

  // A shift to the left would save the odd lanes a shuffle, but LLVM moves it
  // into a constant factor, which is then too wide for `pmuldq`.
  Term even = buildAlternateLanes(b, shift.getLhs(), 0) >> bits;
  Term odd = buildAlternateLanes(b, shift.getLhs(), 1) >> bits;
  int64_t lanes = type.getNumElements();
  Value evenLanes = vector::BitCastOp::create(b, type, even.getValue());
  Value oddLanes = vector::BitCastOp::create(b, type, odd.getValue());
  return {{b, vector::ShuffleOp::create(
                  b, evenLanes, oddLanes,
                  llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
                    return lane + (lane % 2 * (lanes - 1));
                  }))}};
}

} // namespace formula

namespace {
struct InterleaveProductsPass
    : impl::InterleaveProductsPassBase<InterleaveProductsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (!target->isRISCV() && !target->isGpu())
      formula::rewriteArithmetic(getOperation(), formula::interleaveProduct);
  }
};
} // namespace

} // namespace mlir::ingot
