//===- Scalar.cpp - Formulas on elements ----------------------------------===//

#include "ingot/Lowering/Scalar.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Lowering/Refusal.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Type lowering::getSignless(Type type) {
  return type.isUnsignedInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

Type lowering::getComputeType(Type type) {
  return isa<FloatType>(type) ? getAccumulatorType(type) : type;
}

Scalar Scalar::constant(ImplicitLocOpBuilder &b, Type type, double number) {
  if (isa<FloatType>(type))
    return {b, arith::ConstantOp::create(b, b.getFloatAttr(type, number)),
            type};
  llvm::APSInt integer(type.isIndex() ? IndexType::kInternalStorageBitWidth
                                      : type.getIntOrFloatBitWidth(),
                       type.isUnsignedInteger() || type.isInteger(1));
  bool isExact = false;
  APFloat(number).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return {b,
          arith::ConstantOp::create(
              b, b.getIntegerAttr(getSignless(type), APInt(integer))),
          type};
}

void Scalar::unify(Scalar &lhs, Scalar &rhs) {
  if (!lhs.value)
    lhs = constant(*rhs.b, rhs.type, lhs.literal);
  if (!rhs.value)
    rhs = constant(*lhs.b, lhs.type, rhs.literal);
  if (lhs.type != rhs.type)
    refuse("expected operands of one type, found " + debugString(lhs.type) +
           " and " + debugString(rhs.type));
}

/// Returns what `result`, whose op was just built, folds to.
static Value foldNew(OpBuilder &b, Value result) {
  SmallVector<Value> folded;
  if (failed(b.tryFold(result.getDefiningOp(), folded)) || folded.empty())
    return result;
  result.getDefiningOp()->erase();
  return folded.front();
}

/// Builds an op that has the type of its operands, or what that folds to.
static Scalar buildByName(const Twine &name, Scalars operands) {
  ImplicitLocOpBuilder &b = operands.front().getBuilder();
  SmallVector<Value> values = llvm::map_to_vector(
      operands, [](const Scalar &x) { return x.getValue(); });
  Operation *op = b.create(
      OperationState(b.getLoc(), name.str(), values, values.front().getType()));
  return {b, foldNew(b, op->getResult(0)), operands.front().getType()};
}

Scalar Scalar::combine(Scalar lhs, Scalar rhs, StringRef forFloat,
                       StringRef forSigned, StringRef forUnsigned) {
  unify(lhs, rhs);
  StringRef forInteger = lhs.isUnsigned() ? forUnsigned : forSigned;
  StringRef name = lhs.isFloat() ? forFloat : forInteger;
  if (name.empty())
    refuse("operands of " + debugString(lhs.type) + " are not supported");
  return buildByName("arith." + name, {lhs, rhs});
}

Scalar Scalar::apply(StringRef name, Scalars others) const {
  if (!isFloat())
    refuse("expected floats, found " + debugString(type));
  SmallVector<Scalar> operands{*this};
  for (Scalar other : others) {
    unify(operands.front(), other);
    operands.push_back(other);
  }
  return buildByName("math." + name, operands);
}

Scalar Scalar::to(Type target) const {
  if (target == type)
    return *this;
  if (target.isInteger(1))
    return ~isEqual(*this, 0);
  Type signless = getSignless(target);
  if (type.isIndex() || target.isIndex()) {
    Scalar wide = type.isIndex() ? *this : to(b->getI64Type());
    Type cast = type.isIndex() ? Type(b->getI64Type()) : target;
    return Scalar(*b, b->createOrFold<arith::IndexCastOp>(cast, wide.value),
                  cast)
        .to(target);
  }
  // Neither of f16 and bf16 extends to the other.
  if (type.isFloat(16) && target.isFloat(16))
    return to(b->getF32Type()).to(target);
  bool asUnsigned = isFloat() ? target.isUnsignedInteger() : isUnsigned();
  Value converted =
      convertScalarToDtype(*b, b->getLoc(), value, signless, asUnsigned);
  return {*b, converted == value ? value : foldNew(*b, converted), target};
}

Scalar lowering::operator+(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "addf", "addi", "addi");
}

Scalar lowering::operator-(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "subf", "subi", "subi");
}

Scalar lowering::operator*(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "mulf", "muli", "muli");
}

Scalar lowering::operator-(Scalar x) {
  return x.isFloat() ? buildByName("arith.negf", x) : 0 - x;
}

/// Replaces by one the divisors that can trap: zero, and -1.
static Scalar getSafeDivisor(Scalar divisor) {
  if (divisor.isFloat())
    return divisor;
  return select(isEqual(divisor, 0) | isEqual(divisor, -1), 1, divisor);
}

Scalar lowering::operator/(Scalar lhs, Scalar rhs) {
  Scalar::unify(lhs, rhs);
  Scalar quotient =
      Scalar::combine(lhs, getSafeDivisor(rhs), "divf", "divsi", "divui");
  if (lhs.isFloat() || lhs.isUnsigned())
    return quotient;
  return select(isEqual(rhs, -1), -lhs, quotient);
}

Scalar lowering::operator%(Scalar lhs, Scalar rhs) {
  Scalar::unify(lhs, rhs);
  return Scalar::combine(lhs, getSafeDivisor(rhs), "remf", "remsi", "remui");
}

Scalar lowering::floorMod(Scalar lhs, Scalar rhs) {
  Scalar::unify(lhs, rhs);
  Scalar rest = lhs % rhs;
  if (rest.isUnsigned())
    return rest;
  rest = select(~isEqual(rest, 0) & ((rest < 0) ^ (rhs < 0)), rest + rhs, rest);
  return rest.isFloat() ? rest.apply("copysign", rhs) : rest;
}

Scalar lowering::raiseTo(Scalar base, Scalar exponent) {
  ImplicitLocOpBuilder &b = base.getBuilder();
  if (base.isFloat())
    return base.apply("powf", exponent.to(base.getType()));
  if (exponent.isFloat())
    return raiseTo(base.to(b.getF64Type()), exponent);
  Scalar wide = base.to(b.getI64Type());
  return buildByName("math.ipowi", {wide, exponent.to(wide.getType())});
}

Scalar lowering::operator&(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "", "andi", "andi");
}

Scalar lowering::operator|(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "", "ori", "ori");
}

Scalar lowering::operator^(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "", "xori", "xori");
}

Scalar lowering::operator~(Scalar x) {
  return x ^ (x.isUnsigned() ? kInfinity : -1);
}

static Scalar buildComparison(Scalar lhs, Scalar rhs, CmpFPredicate forFloat,
                              CmpIPredicate forSigned,
                              CmpIPredicate forUnsigned) {
  Scalar::unify(lhs, rhs);
  ImplicitLocOpBuilder &b = lhs.getBuilder();
  Value left = lhs.getValue();
  Value right = rhs.getValue();
  return {b,
          lhs.isFloat()
              ? b.createOrFold<arith::CmpFOp>(forFloat, left, right)
              : b.createOrFold<arith::CmpIOp>(
                    lhs.isUnsigned() ? forUnsigned : forSigned, left, right),
          b.getI1Type()};
}

Scalar lowering::operator<(Scalar lhs, Scalar rhs) {
  return buildComparison(lhs, rhs, CmpFPredicate::OLT, CmpIPredicate::slt,
                         CmpIPredicate::ult);
}

Scalar lowering::operator<=(Scalar lhs, Scalar rhs) {
  return buildComparison(lhs, rhs, CmpFPredicate::OLE, CmpIPredicate::sle,
                         CmpIPredicate::ule);
}

Scalar lowering::operator>(Scalar lhs, Scalar rhs) { return rhs < lhs; }
Scalar lowering::operator>=(Scalar lhs, Scalar rhs) { return rhs <= lhs; }

Scalar lowering::isEqual(Scalar lhs, Scalar rhs) {
  return buildComparison(lhs, rhs, CmpFPredicate::OEQ, CmpIPredicate::eq,
                         CmpIPredicate::eq);
}

Scalar lowering::isNaN(Scalar x) {
  return buildComparison(x, x, CmpFPredicate::UNO, CmpIPredicate::ne,
                         CmpIPredicate::ne);
}

Scalar lowering::select(Scalar condition, Scalar ifTrue, Scalar ifFalse) {
  require(condition.getType().isInteger(1), "expected a boolean condition");
  Scalar::unify(ifTrue, ifFalse);
  ImplicitLocOpBuilder &b = condition.getBuilder();
  return {b,
          b.createOrFold<arith::SelectOp>(
              condition.getValue(), ifTrue.getValue(), ifFalse.getValue()),
          ifTrue.getType()};
}

Scalar lowering::minimum(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "minimumf", "minsi", "minui");
}

Scalar lowering::maximum(Scalar lhs, Scalar rhs) {
  return Scalar::combine(lhs, rhs, "maximumf", "maxsi", "maxui");
}

Scalar lowering::clamp(Scalar x, Scalar low, Scalar high) {
  return minimum(maximum(x, low), high);
}

Scalar lowering::magnitude(Scalar x) {
  if (x.isFloat())
    return x.apply("absf");
  return x.isUnsigned() ? x : maximum(x, -x);
}
