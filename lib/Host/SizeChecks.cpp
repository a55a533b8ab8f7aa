//===- SizeChecks.cpp - Checks on the arithmetic of sizes -----------------===//

#include "SizeChecks.h"

#include "Failures.h"
#include "ingot/Analysis/Divisions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

static unsigned getStorageBits(Type integer) {
  return integer.isIndex() ? IndexType::kInternalStorageBitWidth
                           : integer.getIntOrFloatBitWidth();
}

static Value compareWithBound(OpBuilder &b, Value value,
                              arith::CmpIPredicate predicate, int64_t bound) {
  Location loc = value.getLoc();
  Type type = value.getType();
  Value constant = arith::ConstantOp::create(
      b, loc,
      b.getIntegerAttr(type,
                       APInt(64, bound).sextOrTrunc(getStorageBits(type))));
  return b.createOrFold<arith::CmpIOp>(loc, predicate, value, constant);
}

/// Builds a requirement that `value` relates to `bound` as `predicate` says.
static void requireComparison(OpBuilder &b, Value value,
                              arith::CmpIPredicate predicate, int64_t bound,
                              StringRef message) {
  buildRequirement(b, value.getLoc(),
                   compareWithBound(b, value, predicate, bound),
                   INGOT_ERROR_DIMENSION_RANGE, message);
}

void ingot::buildAtLeast(OpBuilder &b, Value size, int64_t low) {
  requireComparison(b, size, arith::CmpIPredicate::sge, low,
                    "a size is too small");
}

void ingot::buildAtMost(OpBuilder &b, Value size, int64_t high) {
  requireComparison(b, size, arith::CmpIPredicate::sle, high,
                    "a size is too large");
}

void ingot::guardDivision(Operation *op) {
  if (!dividesIntegers(op))
    return;
  Value divisor = op->getOperand(1);
  if (!divisor.getType().isIntOrIndex() ||
      getConstantIntValue(divisor).value_or(0) > 0)
    return;

  OpBuilder b(op);
  constexpr auto kDiffers = arith::CmpIPredicate::ne;
  if (dividesSignedIntegers(op)) {
    Value notLeast = compareWithBound(
        b, op->getOperand(0), kDiffers,
        llvm::minIntN(std::min(getStorageBits(divisor.getType()), 64U)));
    Value fits = b.createOrFold<arith::OrIOp>(
        op->getLoc(), compareWithBound(b, divisor, kDiffers, -1), notLeast);
    buildRequirement(b, op->getLoc(), fits, INGOT_ERROR_DIMENSION_RANGE,
                     "a size overflows");
  }
  requireComparison(b, divisor, kDiffers, 0, "a size divides by zero");
}

bool ingot::mayOverflow(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
         op->getResult(0).getType().isIndex();
}

void ingot::guardOverflow(Operation *op) {
  OpBuilder b(op);
  Location loc = op->getLoc();
  Type wide = b.getIntegerType(128);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value v) -> Value {
    return arith::IndexCastOp::create(b, loc, wide, v);
  });
  Value exact = b.create(loc, op->getName().getIdentifier(), operands, wide)
                    ->getResult(0);
  int64_t limit = std::numeric_limits<int64_t>::max();
  requireComparison(b, exact, arith::CmpIPredicate::sle, limit,
                    "a size overflows");
  requireComparison(b, exact, arith::CmpIPredicate::sge, -limit,
                    "a size overflows");
}
