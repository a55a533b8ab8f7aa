//===- Term.h - Arithmetic that builds IR -----------------------*- C++ -*-===//
//
// Lets a numerical method be written as its formula: `fma(x, 2, 1) / x` creates
// the ops that compute it, on scalars or on vectors of any shape. Every
// operation rounds exactly as written, since none carries a fast-math flag.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_MATH_TERM_H
#define INGOT_LIB_MATH_TERM_H

#include "mlir/IR/Builders.h"

#include <concepts>
#include <limits>
#include <variant>

namespace mlir::ingot::formula {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Returns the scalar or shaped `type` with another element type.
Type withElementType(Type type, Type elementType);

/// A float or integer value, or a literal that takes the type of the value that
/// it is combined with.
class Term {
public:
  Term(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), content(value) {}
  Term(double literal) : content(literal) {}
  Term(std::integral auto literal) : content(static_cast<int64_t>(literal)) {}

  bool isLiteral() const { return !builder; }

  // The other members are for values only.

  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Value getValue() const { return std::get<Value>(content); }
  Type getElementType() const;
  bool isF32() const { return getElementType().isF32(); }

  /// Returns the number in every lane, if this is such a constant.
  std::optional<double> getConstant() const;

  /// Returns `other`, which becomes a constant of this type if it is a literal.
  Term like(Term other) const;

  /// Returns whichever argument is meant for this precision.
  template <typename T>
  T pick(T f32, T f64) const {
    return isF32() ? f32 : f64;
  }

  /// The layout of this float type.
  int getFractionBits() const { return pick(23, 52); }
  int getExponentBias() const { return pick(127, 1023); }

  /// Applies `Op` to this value and `others`.
  template <typename Op, typename... Terms>
  Term apply(Terms... others) const {
    return {*builder,
            Op::create(*builder, getValue(), like(others).getValue()...)};
  }

  /// Applies the cast `Op`, keeping the shape.
  template <typename Op>
  Term cast(Type elementType) const {
    Type type = withElementType(getValue().getType(), elementType);
    return {*builder, Op::create(*builder, type, getValue())};
  }

private:
  ImplicitLocOpBuilder *builder = nullptr;
  std::variant<Value, double, int64_t> content;
};

// Integers are signed, except to `>>`. Of the float comparisons only `!=` holds
// for NaN.
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator-(Term a);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);
Term operator^(Term a, Term b);
Term operator<<(Term a, Term b);
Term operator>>(Term a, Term b);
Term operator<(Term a, Term b);
Term operator>(Term a, Term b);
Term operator>=(Term a, Term b);
Term operator==(Term a, Term b);
Term operator!=(Term a, Term b);

Term select(Term condition, Term a, Term b);
Term fma(Term a, Term b, Term c);
Term abs(Term x);
Term sqrt(Term x);
Term floor(Term x);
Term copySign(Term magnitude, Term sign);
Term isNaN(Term x);

/// Bound `x` and keep its NaN, in one x86 instruction for each bound.
Term atLeast(Term x, Term low);
Term atMost(Term x, Term high);
Term clamp(Term x, Term low, Term high);

/// Reinterpret a float as an integer, and an i32 or i64 as a float.
Term asBits(Term x);
Term fromBits(Term bits);

/// Convert between float types; `x` may have that type already.
Term toF32(Term x);
Term toF64(Term x);

/// Evaluates `coefficients[0] + coefficients[1] x + ...`.
Term polynomial(Term x, ArrayRef<double> coefficients);
Term polynomial(Term x, ArrayRef<double> f32, ArrayRef<double> f64);

/// Evaluates `x P(x^2)` where `P(0)` is 1, adding the exact term last.
Term oddPolynomial(Term x, ArrayRef<double> f32, ArrayRef<double> f64);

/// Returns the number whose addition rounds a small value of the type of `x` to
/// an integer, and leaves that integer in the low bits of the sum.
double getRoundingMagic(Term x);

} // namespace mlir::ingot::formula

#endif // INGOT_LIB_MATH_TERM_H
