//===- Scaling.cpp - Fixed-point multiplication ---------------------------===//

#include "Scaling.h"

#include "Combiner.h"
#include "Lowerings.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

Value from_tosa::buildShiftAmount(TosaBuilder &b, Value amount) {
  Type type = amount.getType();
  return b.createOrFold<arith::RemUIOp>(
      amount, b.getConstant(type, type.getIntOrFloatBitWidth()));
}

/// Returns what a first rounding at bit 31 adds, if the shift goes past it.
static Value buildFirstRounding(TosaBuilder &b, Value value, Value shift) {
  Type i64 = shift.getType();
  Value isLong = b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sgt, shift,
                                               b.getConstant(i64, 31));
  auto ifLong = [&](int64_t amount) {
    return b.createOrFold<arith::SelectOp>(isLong, b.getConstant(i64, amount),
                                           b.getConstant(i64, 0));
  };
  Value isNegative = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, value,
                                           b.getConstant(value.getType(), 0));
  Value down = ifLong(-(1 << 30));
  return arith::SelectOp::create(b, isNegative, down, ifLong(1 << 30));
}

/// Returns whether `shifts`, a scalar or a tensor, are constants that all take
/// a product past its 31 bits of fraction.
static bool areLongShifts(Value shifts) {
  auto isLong = [](const APInt &shift) {
    return shift.ugt(31) && shift.ult(64);
  };
  if (APInt shift; matchPattern(shifts, m_ConstantInt(&shift)))
    return isLong(shift);
  DenseIntElementsAttr elements;
  return matchPattern(shifts, m_Constant(&elements)) &&
         llvm::all_of(elements, isLong);
}

/// Scales an i32 by such a shift. Only the product needs 64 bits, and no step
/// can overflow. Unless the result `keepsSign`, a negative one may be too large
/// by 1, though never positive.
static Value buildLongScale(TosaBuilder &b, Value value, Value multiplier,
                            Value shift, tosa::RoundingMode mode,
                            bool keepsSign = true) {
  Type i32 = b.getI32Type();
  Type i64 = b.getI64Type();
  bool roundsTwice = mode == tosa::RoundingMode::DOUBLE_ROUND;
  Value wide = b.convert(value, i64);
  wide = arith::MulIOp::create(b, wide, b.convert(multiplier, i64));
  if (roundsTwice)
    wide = arith::AddIOp::create(b, wide, b.getConstant(i64, 1 << 30));
  Value x =
      b.convert(arith::ShRSIOp::create(b, wide, b.getConstant(i64, 31)), i32);
  // The second rounding takes halves away from zero.
  if (roundsTwice && keepsSign)
    x = arith::AddIOp::create(
        b, x, arith::ShRSIOp::create(b, value, b.getConstant(i32, 31)));
  Value rest = b.createOrFold<arith::AndIOp>(
      b.createOrFold<arith::ExtUIOp>(i32, shift), b.getConstant(i32, 31));
  x = arith::ShRSIOp::create(b, x, rest);
  Value one = b.getConstant(i32, 1);
  return arith::ShRSIOp::create(b, arith::AddIOp::create(b, x, one), one);
}

Value from_tosa::buildScaled(TosaBuilder &b, Type type, Value value,
                             Value multiplier, Value shift,
                             tosa::RoundingMode mode) {
  if (type.isInteger(32) && value.getType() == type && areLongShifts(shift))
    return buildLongScale(b, value, multiplier, shift, mode);
  if (APInt bits; matchPattern(shift, m_ConstantInt(&bits)) && bits.ule(31))
    mode = tosa::RoundingMode::SINGLE_ROUND;
  Type i64 = b.getI64Type();
  shift = buildShiftAmount(b, b.createOrFold<arith::ExtUIOp>(i64, shift));
  Value one = b.getConstant(i64, 1);
  Value half = b.createOrFold<arith::ShRUIOp>(
      b.createOrFold<arith::ShLIOp>(one, shift), one);
  // A single rounding is one of the results that INEXACT_ROUND allows.
  if (mode == tosa::RoundingMode::DOUBLE_ROUND)
    half = arith::AddIOp::create(b, half, buildFirstRounding(b, value, shift));
  Value wide = b.convert(value, i64);
  Value product = arith::MulIOp::create(b, wide, b.convert(multiplier, i64));
  return b.convert(
      arith::ShRSIOp::create(b, arith::AddIOp::create(b, product, half), shift),
      type);
}

/// Returns an integer type, of 32 bits at least, that holds the difference of
/// two `element`s. TOSA allows no zero point from i32 up.
static Type getCenteredType(TosaBuilder &b, Type element, bool isUnsigned) {
  return b.getIntegerType(
      element.getIntOrFloatBitWidth() + isUnsigned <= 32 ? 32 : 64);
}

FailureOr<Value> from_tosa::lower(tosa::RescaleOp op, TosaBuilder &b) {
  Value input = op.getInput();
  Type source = getElementTypeOrSelf(input);
  Type element = getElementTypeOrSelf(op.getType());
  Shape shape = getShape(input);
  SmallVector<AffineExpr> loops = b.getLoops(shape.size());
  bool isPerChannel = op.getPerChannel() && !shape.empty();

  SmallVector<Access> inputs{{input, loops}};
  for (Value scale : {Value(op.getMultiplier()), Value(op.getShift())}) {
    if (failed(b.sizes.unify(Extent::of(scale, 0),
                             isPerChannel ? shape.back() : 1,
                             "the numbers of scales and of channels")))
      return failure();
    inputs.push_back(
        {scale, {isPerChannel ? loops.back() : b.getAffineConstantExpr(0)}});
  }

  bool isUnsigned = b.isResultUnsigned();
  Type wide = getCenteredType(b, element, isUnsigned);
  // If the zero point is the lowest element, what is negative saturates.
  APInt zero;
  bool keepsSign = !matchPattern(op.getOutputZp(), m_ConstantInt(&zero)) ||
                   element == wide ||
                   !(isUnsigned ? zero.isZero() : zero.isMinSignedValue());
  return b.buildMap(shape, element, inputs, [&](ValueRange x) {
    Value value = b.widen(x[0], getCenteredType(b, source, b.isUnsigned()),
                          op.getInputZp());
    tosa::RoundingMode mode = op.getRoundingMode();
    value = wide.isInteger(32) && value.getType() == wide &&
                    areLongShifts(op.getShift())
                ? buildLongScale(b, value, x[1], x[2], mode, keepsSign)
                : buildScaled(b, wide, value, x[1], x[2], mode);
    if (!isZeroTensor(op.getOutputZp()))
      value = arith::AddIOp::create(
          b, value, b.convert(b.getScalar(op.getOutputZp()), wide, isUnsigned));
    return buildSaturation(b, value, element, isUnsigned);
  });
}
