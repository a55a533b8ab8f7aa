//===- Term.cpp - Arithmetic that builds IR -------------------------------===//

#include "Term.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

namespace mlir::ingot::formula {

using FloatTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

Type withElementType(Type type, Type elementType) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(elementType) : elementType;
}

Type Term::getElementType() const { return getElementTypeOrSelf(getValue()); }

std::optional<double> Term::getConstant() const {
  Value source = getValue();
  while (isa_and_present<vector::BroadcastOp, arith::ExtFOp>(
      source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  if (APFloat real(0.0); matchPattern(source, m_ConstantFloat(&real)))
    return real.convertToDouble();
  if (APInt integer; matchPattern(source, m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  return std::nullopt;
}

Term Term::like(Term other) const {
  if (!other.isLiteral())
    return other;
  Type type = getElementType();
  const auto *integer = std::get_if<int64_t>(&other.content);
  TypedAttr constant;
  if (isa<FloatType>(type))
    constant = FloatAttr::get(type, integer ? static_cast<double>(*integer)
                                            : std::get<double>(other.content));
  else
    constant = builder->getIntegerAttr(type, std::get<int64_t>(other.content));
  if (auto vector = dyn_cast<VectorType>(getValue().getType()))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return {*builder, arith::ConstantOp::create(*builder, constant)};
}

/// Returns `a` as a value, taking the type from `b` if it has none.
static Term typed(Term a, Term b) { return a.isLiteral() ? b.like(a) : a; }

template <typename FloatOp, typename IntegerOp>
static Term arithmetic(Term a, Term b) {
  a = typed(a, b);
  return isa<FloatType>(a.getElementType()) ? a.apply<FloatOp>(b)
                                            : a.apply<IntegerOp>(b);
}

static Term compare(Term a, Term b, FloatTest real, IntegerTest integer) {
  a = typed(a, b);
  ImplicitLocOpBuilder &builder = a.getBuilder();
  Value left = a.getValue();
  Value right = a.like(b).getValue();
  if (isa<FloatType>(a.getElementType()))
    return {builder, arith::CmpFOp::create(builder, real, left, right)};
  return {builder, arith::CmpIOp::create(builder, integer, left, right)};
}

Term operator+(Term a, Term b) {
  return arithmetic<arith::AddFOp, arith::AddIOp>(a, b);
}
Term operator-(Term a, Term b) {
  return arithmetic<arith::SubFOp, arith::SubIOp>(a, b);
}
Term operator*(Term a, Term b) {
  return arithmetic<arith::MulFOp, arith::MulIOp>(a, b);
}
Term operator/(Term a, Term b) { return typed(a, b).apply<arith::DivFOp>(b); }
Term operator-(Term a) { return a.apply<arith::NegFOp>(); }
Term operator&(Term a, Term b) { return a.apply<arith::AndIOp>(b); }
Term operator|(Term a, Term b) { return a.apply<arith::OrIOp>(b); }
Term operator^(Term a, Term b) { return a.apply<arith::XOrIOp>(b); }
Term operator<<(Term a, Term b) { return a.apply<arith::ShLIOp>(b); }
Term operator>>(Term a, Term b) { return a.apply<arith::ShRUIOp>(b); }

Term operator<(Term a, Term b) {
  return compare(a, b, FloatTest::OLT, IntegerTest::slt);
}
Term operator>(Term a, Term b) {
  return compare(a, b, FloatTest::OGT, IntegerTest::sgt);
}
Term operator>=(Term a, Term b) {
  return compare(a, b, FloatTest::OGE, IntegerTest::sge);
}
Term operator==(Term a, Term b) {
  return compare(a, b, FloatTest::OEQ, IntegerTest::eq);
}
Term operator!=(Term a, Term b) {
  return compare(a, b, FloatTest::UNE, IntegerTest::ne);
}

Term select(Term condition, Term a, Term b) {
  a = typed(a, b);
  return condition.apply<arith::SelectOp>(a, a.like(b));
}

Term fma(Term a, Term b, Term c) {
  return typed(a, b).apply<math::FmaOp>(b, c);
}
Term abs(Term x) { return x.apply<math::AbsFOp>(); }
Term sqrt(Term x) { return x.apply<math::SqrtOp>(); }
Term floor(Term x) { return x.apply<math::FloorOp>(); }
Term copySign(Term magnitude, Term sign) {
  return magnitude.apply<math::CopySignOp>(sign);
}

Term isNaN(Term x) { return compare(x, x, FloatTest::UNO, IntegerTest::ne); }

Term atLeast(Term x, Term low) {
  low = x.like(low);
  return select(x < low, low, x);
}

Term atMost(Term x, Term high) {
  high = x.like(high);
  return select(x > high, high, x);
}

Term clamp(Term x, Term low, Term high) {
  return atMost(atLeast(x, low), high);
}

Term asBits(Term x) {
  unsigned width = x.getElementType().getIntOrFloatBitWidth();
  return x.cast<arith::BitcastOp>(x.getBuilder().getIntegerType(width));
}

Term fromBits(Term bits) {
  Builder &b = bits.getBuilder();
  return bits.cast<arith::BitcastOp>(
      bits.getElementType().isInteger(32) ? b.getF32Type() : b.getF64Type());
}

static Term convert(Term x, FloatType type) {
  if (x.getElementType() == type)
    return x;
  return x.getElementType().getIntOrFloatBitWidth() < type.getWidth()
             ? x.cast<arith::ExtFOp>(type)
             : x.cast<arith::TruncFOp>(type);
}

Term toF32(Term x) { return convert(x, x.getBuilder().getF32Type()); }
Term toF64(Term x) { return convert(x, x.getBuilder().getF64Type()); }

Term polynomial(Term x, ArrayRef<double> coefficients) {
  Term sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fma(sum, x, coefficient);
  return sum;
}

Term polynomial(Term x, ArrayRef<double> f32, ArrayRef<double> f64) {
  return polynomial(x, x.pick(f32, f64));
}

Term oddPolynomial(Term x, ArrayRef<double> f32, ArrayRef<double> f64) {
  Term square = x * x;
  return fma(x * square, polynomial(square, x.pick(f32, f64).drop_front()), x);
}

double getRoundingMagic(Term x) { return std::ldexp(1.5, x.getFractionBits()); }

} // namespace mlir::ingot::formula
