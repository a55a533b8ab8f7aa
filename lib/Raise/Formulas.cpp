//===- Formulas.cpp - The spellings of common formulas --------------------===//

#include "Formulas.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// The longest chain of powers that is met: TOSA has no square root, so to
/// divide by one is to multiply by `1 / (1 / rsqrt(a))`.
static constexpr int kMaxNestedPowers = 3;

Term::Pairs ingot::matchDifference(const Term &term) {
  Term::Pairs pairs = term.matchBinary<arith::SubFOp>();
  for (const auto &[a, negated] : term.matchBinary<arith::AddFOp>())
    if (std::optional<Term> b = negated.matchUnary<arith::NegFOp>())
      pairs.emplace_back(a, *b);
  return pairs;
}

/// Returns the base and the exponent, if the last op of `term` is a power.
static std::optional<std::pair<Term, double>> peelPower(const Term &term) {
  if (std::optional<Term> base = term.matchUnary<math::SqrtOp>())
    return std::pair(*base, 0.5);
  if (std::optional<Term> base = term.matchUnary<math::RsqrtOp>())
    return std::pair(*base, -0.5);
  for (const auto &[one, base] : term.matchBinary<arith::DivFOp>())
    if (one.matchConstant() == 1.0)
      return std::pair(base, -1.0);
  for (const auto &[base, exponent] : term.matchBinary<math::PowFOp>())
    if (std::optional<double> constant = exponent.matchConstant())
      return std::pair(base, *constant);
  for (const auto &[base, exponent] : term.matchBinary<math::FPowIOp>())
    if (APInt constant;
        matchPattern(exponent.getSource(), m_ConstantInt(&constant)))
      return std::pair(base, constant.signedRoundToDouble());
  return std::nullopt;
}

std::optional<Term> ingot::matchPower(const Term &term, double exponent) {
  Term base = term;
  double found = 1;
  for (int depth = 0; found != exponent; ++depth) {
    auto power = depth < kMaxNestedPowers ? peelPower(base) : std::nullopt;
    if (!power)
      return std::nullopt;
    base = power->first;
    found *= power->second;
  }
  return base;
}

Term::Pairs ingot::matchFactor(const Term &term, double exponent) {
  Term::Pairs pairs;
  for (const auto &[a, factor] : term.matchBinary<arith::MulFOp>())
    if (std::optional<Term> b = matchPower(factor, exponent))
      pairs.emplace_back(a, *b);
  for (const auto &[a, divisor] : term.matchBinary<arith::DivFOp>())
    if (std::optional<Term> b = matchPower(divisor, -exponent))
      pairs.emplace_back(a, *b);
  return pairs;
}

std::optional<Term> ingot::matchSquare(const Term &term) {
  for (const auto &[a, b] : term.matchBinary<arith::MulFOp>())
    if (a.isSameAs(b))
      return a;
  if (auto power = peelPower(term); power && power->second == 2)
    return power->first;
  return std::nullopt;
}

Term ingot::skipFloor(const Term &term, double floor) {
  Term::Pairs pairs = term.matchBinary<arith::MaximumFOp>();
  pairs.append(term.matchBinary<arith::MaxNumFOp>());
  for (const auto &[a, bound] : pairs)
    if (bound.matchConstant() == floor)
      return a;
  return term;
}
