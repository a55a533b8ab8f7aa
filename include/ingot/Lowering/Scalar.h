//===- Scalar.h - Formulas on elements --------------------------*- C++ -*-===//

#ifndef INGOT_LOWERING_SCALAR_H
#define INGOT_LOWERING_SCALAR_H

#include "mlir/IR/Builders.h"

namespace mlir::ingot::lowering {

/// The types of elements here say which integers are unsigned. Returns the type
/// that stands for `type` in the IR.
Type getSignless(Type type);

/// Returns f32 for f16 and bf16, which only store, and otherwise `type`.
Type getComputeType(Type type);

/// A number in the body of a generic. Operators build the op that suits its
/// type, and refuse types that differ or that the operator does not take.
class Scalar {
public:
  /// A literal, which takes the type of the operand beside it. An integer type
  /// takes its nearest value, so infinity is any type's largest.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Scalar(double literal) : literal(literal) {}
  Scalar(ImplicitLocOpBuilder &b, Value value, Type type)
      : b(&b), value(value), type(type) {}

  static Scalar constant(ImplicitLocOpBuilder &b, Type type, double number);

  ImplicitLocOpBuilder &getBuilder() const { return *b; }
  Value getValue() const { return value; }
  Type getType() const { return type; }
  bool isFloat() const { return isa<FloatType>(type); }
  bool isUnsigned() const {
    return type.isUnsignedInteger() || type.isInteger(1);
  }

  /// Converts as NumPy's `astype` does: a float is truncated, an integer wraps,
  /// and all but zero is true.
  Scalar to(Type target) const;

  /// Builds the op of the math dialect that is called `name`, on floats.
  Scalar apply(StringRef name, ArrayRef<Scalar> others = {}) const;

  /// Builds the arith op that suits the common type of `lhs` and `rhs`. An
  /// empty name refuses that kind of type.
  static Scalar combine(Scalar lhs, Scalar rhs, StringRef forFloat,
                        StringRef forSigned, StringRef forUnsigned);

  /// Gives a literal the type of the other, and checks that they have one type.
  static void unify(Scalar &lhs, Scalar &rhs);

private:
  ImplicitLocOpBuilder *b = nullptr;
  Value value;
  Type type;
  double literal = 0;
};

using Scalars = ArrayRef<Scalar>;

Scalar operator+(Scalar lhs, Scalar rhs);
Scalar operator-(Scalar lhs, Scalar rhs);
Scalar operator*(Scalar lhs, Scalar rhs);
Scalar operator-(Scalar x);

/// Integers truncate, and never trap: dividing by zero is dividing by one.
Scalar operator/(Scalar lhs, Scalar rhs);
Scalar operator%(Scalar lhs, Scalar rhs);

Scalar operator&(Scalar lhs, Scalar rhs);
Scalar operator|(Scalar lhs, Scalar rhs);
Scalar operator^(Scalar lhs, Scalar rhs);
Scalar operator~(Scalar x);

Scalar operator<(Scalar lhs, Scalar rhs);
Scalar operator<=(Scalar lhs, Scalar rhs);
Scalar operator>(Scalar lhs, Scalar rhs);
Scalar operator>=(Scalar lhs, Scalar rhs);
Scalar isEqual(Scalar lhs, Scalar rhs);
Scalar isNaN(Scalar x);

Scalar select(Scalar condition, Scalar ifTrue, Scalar ifFalse);

/// These propagate NaN.
Scalar minimum(Scalar lhs, Scalar rhs);
Scalar maximum(Scalar lhs, Scalar rhs);
Scalar clamp(Scalar x, Scalar low, Scalar high);
Scalar magnitude(Scalar x);

/// Returns the remainder that has the sign of `rhs`.
Scalar floorMod(Scalar lhs, Scalar rhs);

/// The operands may differ in type. An integer base gives a result of 64 bits.
Scalar raiseTo(Scalar base, Scalar exponent);

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_SCALAR_H
