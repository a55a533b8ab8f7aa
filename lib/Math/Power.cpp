//===- Power.cpp - Powers and roots ---------------------------------------===//

#include "Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::ingot::formula {

/// Returns x^y if `y` is one of the constants that need no logarithm.
static std::optional<Term> powToConstant(Term x, Term y) {
  std::optional<double> exponent = y.getConstant();
  if (exponent == 1)
    return x;
  if (exponent == 2)
    return x * x;
  if (exponent == 3)
    return x * x * x;
  if (exponent == -1)
    return 1 / x;
  if (exponent != 0.5 && exponent != -0.5)
    return std::nullopt;
  // pow differs from sqrt at -0 and at -inf.
  Term root = select(x == -kInfinity, kInfinity, abs(sqrt(x)));
  return exponent > 0 ? root : 1 / root;
}

/// Returns |x|^y for an f64 `y`. exp magnifies the error of its argument by the
/// argument's size, so that is computed to twice the precision of `x`.
static Term powOfMagnitude(Term x, Term y) {
  Term a = abs(x);
  Term power =
      x.isF32() ? toF32(exp(log(toF64(a)) * y)) : exp(extendedLog(a) * y);
  return select((a == 1) | (y == 0), 1, power);
}

Term pow(Term x, Term y) {
  if (std::optional<Term> power = powToConstant(x, y))
    return *power;
  Term power = powOfMagnitude(x, toF64(y));
  Term isFraction = floor(y) != y;
  Term isOdd = y - floor(y * 0.5) * 2 == 1;
  Term isComplex = isFraction & (x < 0) & (x > -kInfinity);
  return select(isComplex, kNaN, select(isOdd, copySign(power, x), power));
}

Term powFloatToInteger(Term x, Term n) {
  if (std::optional<Term> power = powToConstant(x, n))
    return *power;
  Term power =
      powOfMagnitude(x, n.cast<arith::SIToFPOp>(x.getBuilder().getF64Type()));
  return select((n & 1) != 0, copySign(power, x), power);
}

Term powIntegerToInteger(Term x, Term n) {
  Type type = x.getElementType();
  unsigned width = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                  : type.getIntOrFloatBitWidth();
  // Squares and multiplies for every bit; LLVM folds those of a constant.
  Term power = x.like(1);
  Term square = x;
  for (unsigned bit = 0; bit + 1 < width; ++bit) {
    if (bit > 0)
      square = square * square;
    power = select((n & (int64_t{1} << bit)) != 0, power * square, power);
  }
  // A negative power truncates to zero, except that of 1 or -1.
  return select((n < 0) & (x != 1) & (x != -1), 0, power);
}

Term cbrt(Term x) {
  Term a = abs(x);
  Term guess = exp(log(a) * (1.0 / 3));
  // One step of Newton's method squares the error.
  Term root = fma(a / (guess * guess) - guess, 1.0 / 3, guess);
  return select((a > 0) & (a < kInfinity), copySign(root, x), x);
}

} // namespace mlir::ingot::formula
