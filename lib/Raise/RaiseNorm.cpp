//===- RaiseNorm.cpp - Finding layer and RMS normalisation ----------------===//

#include "Formulas.h"
#include "Root.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RAISENORMPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// `norm(x) * gamma + beta`, or as much of it as has been matched so far.
struct NormFormula {
  Term x;
  Rows rows;
  bool centered;
  double epsilon = 0;
  std::optional<Term> gamma = std::nullopt;
  std::optional<Term> beta = std::nullopt;
};
} // namespace

/// Returns whether `term` is `length ^ exponent`, to the precision of its type.
static bool isPowerOfLength(const Term &term, const Extent &length,
                            double exponent) {
  std::optional<double> constant = term.matchConstant();
  if (!constant || !length.isStatic())
    return false;
  auto digits =
      static_cast<int>(cast<FloatType>(term.getType()).getFPMantissaWidth());
  double exact = std::pow(static_cast<double>(length.getFactor()), exponent);
  return std::abs(*constant / exact - 1) <= std::ldexp(1, 1 - digits);
}

/// Returns whether `term` is `length` as a float.
static bool isLength(const Term &term, const Extent &length) {
  std::optional<Term> integer = term.matchUnary<arith::SIToFPOp>();
  if (!integer)
    integer = term.matchUnary<arith::UIToFPOp>();
  if (!integer)
    return isPowerOfLength(term, length, 1);
  std::optional<Term> index = integer->matchUnary<arith::IndexCastOp>();
  if (!index)
    index = integer->matchUnary<arith::IndexCastUIOp>();
  return index && isa<IndexType>(index->getSource().getType()) &&
         Extent::of(index->getSource()) == length;
}

/// Returns `x` if `term` is `x / length` or `x * (1 / length)`.
static std::optional<Term> matchShare(const Term &term, const Extent &length) {
  if (length == 1)
    return term;
  for (const auto &[x, n] : matchFactor(term, -1))
    if (isLength(n, length))
      return x;
  for (const auto &[x, scale] : term.matchBinary<arith::MulFOp>())
    if (isPowerOfLength(scale, length, -1))
      return x;
  return std::nullopt;
}

/// Matches `sum(x / n)`, `sum(x) / n` and `sum(x) * (1 / n)`.
static std::optional<RowReduction> matchMean(const Term &term) {
  if (std::optional<RowReduction> sum = matchRowSum(term))
    if (std::optional<Term> x = matchShare(sum->element, sum->rows.length))
      return RowReduction{*x, sum->rows};
  for (const auto &[total, n] : matchFactor(term, -1))
    if (auto sum = matchRowSum(total); sum && isLength(n, sum->rows.length))
      return sum;
  for (const auto &[total, scale] : term.matchBinary<arith::MulFOp>())
    if (auto sum = matchRowSum(total))
      if (isPowerOfLength(scale, sum->rows.length, -1))
        return sum;
  return std::nullopt;
}

static bool isMean(const Term &term, const Term &x, const Rows &rows) {
  std::optional<RowReduction> mean = matchMean(term);
  return mean && mean->reduces(x, rows);
}

/// Returns `x` if `term` is `x - mean(x)`.
static std::optional<Term> matchDeviation(const Term &term, const Rows &rows) {
  for (const auto &[x, mean] : matchDifference(term))
    if (isMean(mean, x, rows))
      return x;
  return std::nullopt;
}

/// Matches `mean(x ^ 2)`.
static std::optional<NormFormula> matchMeanSquare(const Term &term) {
  if (std::optional<RowReduction> mean = matchMean(term))
    if (std::optional<Term> x = matchSquare(mean->element))
      return NormFormula{*x, mean->rows, /*centered=*/false};
  return std::nullopt;
}

/// Matches `mean(x ^ 2)`, `mean((x - mean(x)) ^ 2)` and
/// `mean(x ^ 2) - mean(x) ^ 2`.
static std::optional<NormFormula> matchMoment(const Term &term) {
  if (std::optional<NormFormula> norm = matchMeanSquare(term)) {
    if (std::optional<Term> x = matchDeviation(norm->x, norm->rows))
      return NormFormula{*x, norm->rows, /*centered=*/true};
    return norm;
  }
  // The difference can round to below zero, so Flax clamps it.
  for (const auto &[lhs, rhs] : matchDifference(skipFloor(term, 0))) {
    std::optional<NormFormula> norm = matchMeanSquare(lhs);
    std::optional<Term> mean = norm ? matchSquare(rhs) : std::nullopt;
    if (mean && isMean(*mean, norm->x, norm->rows))
      return NormFormula{norm->x, norm->rows, /*centered=*/true};
  }
  return std::nullopt;
}

/// Matches a moment, with or without an epsilon added.
static std::optional<NormFormula> matchRadicand(const Term &term) {
  for (const auto &[moment, addend] : term.matchBinary<arith::AddFOp>()) {
    std::optional<double> epsilon = addend.matchConstant();
    if (!epsilon || !std::isfinite(*epsilon) || *epsilon < 0)
      continue;
    std::optional<NormFormula> norm = matchMoment(moment);
    if (norm)
      norm->epsilon = *epsilon;
    return norm;
  }
  return matchMoment(term);
}

/// Matches `1 / sqrt(radicand)` and `gamma / sqrt(radicand)`.
static std::optional<NormFormula> matchScale(const Term &term) {
  if (std::optional<Term> radicand = matchPower(term, -0.5))
    return matchRadicand(*radicand);
  for (const auto &[gamma, radicand] : matchFactor(term, -0.5))
    if (std::optional<NormFormula> norm = matchRadicand(radicand)) {
      norm->gamma = gamma;
      return norm;
    }
  return std::nullopt;
}

/// Returns whether `term` is what `norm` divides.
static bool isNumerator(const Term &term, const NormFormula &norm) {
  std::optional<Term> x =
      norm.centered ? matchDeviation(term, norm.rows) : term;
  return x && x->isSameAs(norm.x);
}

/// Matches `d / root`, `(d * gamma) / root` and `d * (gamma / root)`.
static std::optional<NormFormula> matchScaledNumerator(const Term &term) {
  for (const auto &[numerator, radicand] : matchFactor(term, -0.5)) {
    std::optional<NormFormula> norm = matchRadicand(radicand);
    if (!norm)
      continue;
    if (isNumerator(numerator, *norm))
      return norm;
    for (const auto &[d, gamma] : numerator.matchBinary<arith::MulFOp>())
      if (isNumerator(d, *norm)) {
        norm->gamma = gamma;
        return norm;
      }
  }
  for (const auto &[d, scale] : term.matchBinary<arith::MulFOp>())
    if (auto norm = matchScale(scale); norm && isNumerator(d, *norm))
      return norm;
  return std::nullopt;
}

/// Matches `x * scale` and `mean(x) * scale`, whose difference is a layer norm.
static std::optional<NormFormula> matchScaledApart(const Term &scaledX,
                                                   const Term &scaledMean) {
  for (const auto &[x, scale] : scaledX.matchBinary<arith::MulFOp>()) {
    std::optional<NormFormula> norm = matchScale(scale);
    if (!norm || !norm->centered || !x.isSameAs(norm->x))
      continue;
    for (const auto &[mean, other] : scaledMean.matchBinary<arith::MulFOp>())
      if (other.isSameAs(scale) && isMean(mean, x, norm->rows))
        return norm;
  }
  return std::nullopt;
}

/// Matches Keras's `x * scale + (beta - mean(x) * scale)`, with or without
/// `beta`.
static std::optional<NormFormula> matchDistributedScale(const Term &term) {
  for (const auto &[scaledX, scaledMean] : matchDifference(term))
    if (std::optional<NormFormula> norm = matchScaledApart(scaledX, scaledMean))
      return norm;
  for (const auto &[scaledX, shift] : term.matchBinary<arith::AddFOp>())
    for (const auto &[beta, scaledMean] : matchDifference(shift))
      if (auto norm = matchScaledApart(scaledX, scaledMean)) {
        norm->beta = beta;
        return norm;
      }
  return std::nullopt;
}

static Value raiseNorm(Root &root) {
  std::optional<NormFormula> norm;
  if (isa<arith::MulFOp, arith::DivFOp>(root.getOp()))
    norm = matchScaledNumerator(root.getTerm());
  else if (isa<arith::AddFOp, arith::SubFOp>(root.getOp()))
    norm = matchDistributedScale(root.getTerm());
  if (!norm)
    return {};

  Location loc = root.getLoc();
  Value result = root.readRowOp(
      norm->x, norm->rows, [&](OpBuilder &b, Value input, int64_t axis) {
        return NormOp::create(b, loc, input, axis, APFloat(norm->epsilon),
                              norm->centered);
      });
  OpBuilder b(root.getOp());
  if (norm->gamma)
    result = arith::MulFOp::create(b, loc, result, root.read(*norm->gamma));
  if (norm->beta)
    result = arith::AddFOp::create(b, loc, result, root.read(*norm->beta));
  return result;
}

namespace {
struct RaiseNormPass : ingot::impl::RaiseNormPassBase<RaiseNormPass> {
  void runOnOperation() override { replaceRoots(getOperation(), raiseNorm); }
};
} // namespace
