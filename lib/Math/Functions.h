//===- Functions.h - Elementary functions as formulas -----------*- C++ -*-===//
//
// Each function takes f32 or f64 terms and has the special cases of its C
// namesake. docs/numerics.md lists the error bounds.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_MATH_FUNCTIONS_H
#define INGOT_LIB_MATH_FUNCTIONS_H

#include "DoubleWord.h"

namespace mlir::ingot::formula {

// Exponential.cpp

Term exp(Term x);
Term exp(DoubleWord x);
/// For `x` that is not above zero. Gives zero in place of the tiniest results.
Term expOfNonpositive(Term x);
/// Returns 1 / (1 + exp(-x)), for f32 only.
Term logistic(Term x);
Term exp2(Term x);
Term expm1(Term x);
Term sinh(Term x);
Term cosh(Term x);

// Logarithm.cpp

/// A positive finite number as `mantissa * 2^exponent`, with the mantissa in
/// [sqrt(1/2), sqrt(2)). Both are floats.
struct Decomposed {
  Term mantissa;
  Term exponent;
};
Decomposed decompose(Term x);

Term log(Term x);
DoubleWord extendedLog(Term x);
Term log2(Term x);
Term log10(Term x);
Term log1p(Term x);
Term asinh(Term x);
Term acosh(Term x);
Term atanh(Term x);

// Sigmoidal.cpp

Term tanh(Term x);
Term erf(Term x);
Term erfc(Term x);

// Power.cpp

Term pow(Term x, Term y);
Term powFloatToInteger(Term x, Term n);
Term powIntegerToInteger(Term x, Term n);
Term cbrt(Term x);

// Trigonometric.cpp

Term sin(Term x);
Term cos(Term x);
Term tan(Term x);
Term atan2(Term y, Term x);
Term atan(Term x);
Term asin(Term x);
Term acos(Term x);

// Remainder.cpp

/// The only function here that loops.
Term fmod(Term x, Term y);

} // namespace mlir::ingot::formula

#endif // INGOT_LIB_MATH_FUNCTIONS_H
