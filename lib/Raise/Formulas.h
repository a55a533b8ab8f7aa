//===- Formulas.h - The spellings of common formulas ------------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_FORMULAS_H
#define INGOT_LIB_RAISE_FORMULAS_H

#include "Term.h"

namespace mlir::ingot {

/// Returns each `a` and `b` for which `term` is `a - b`.
Term::Pairs matchDifference(const Term &term);

/// Returns the `a` for which `term` is `a ^ exponent`, provided that `a` is
/// positive. Roots and reciprocals count as powers.
std::optional<Term> matchPower(const Term &term, double exponent);

/// Returns each `a` and `b` for which `term` is `a * b ^ exponent`, provided
/// that `b` is positive.
Term::Pairs matchFactor(const Term &term, double exponent);

/// Returns the `a` for which `term` is `a * a`.
std::optional<Term> matchSquare(const Term &term);

/// Returns the `a` for which `term` is `max(a, floor)`, or else `term`.
Term skipFloor(const Term &term, double floor);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_FORMULAS_H
