//===- ZeroedNaN.cpp - Recognising where(isnan(x), 0, x) ------------------===//

#include "ZeroedNaN.h"

#include "Term.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// A conversion, a comparison and a negation, each read through a view.
static constexpr int kMaxStepsToSelect = 8;

/// Returns what `test` gives if `x` is NaN, provided that it gives the opposite
/// otherwise.
static std::optional<bool> matchNaNTest(const Term &test, const Term &x,
                                        bool mayNegate = true) {
  if (std::optional<Term> tested = test.matchUnary<math::IsNaNOp>())
    return tested->isSameAs(x) ? std::optional(true) : std::nullopt;
  for (const auto &[inner, ones] : test.matchBinary<arith::XOrIOp>())
    if (mayNegate && matchPattern(ones.getSource(), m_One()))
      if (std::optional<bool> opposite = matchNaNTest(inner, x, false))
        return !*opposite;

  auto [compare, operands] = test.matchOp<arith::CmpFOp>();
  if (!compare || !operands[0].isSameAs(x) || !operands[1].isSameAs(x))
    return std::nullopt;
  auto evaluate = [predicate = compare.getPredicate()](const APFloat &value) {
    return arith::applyCmpPredicate(predicate, value, value);
  };
  bool ofNaN = evaluate(APFloat::getNaN(APFloat::IEEEdouble()));
  return ofNaN != evaluate(APFloat(0.0)) ? std::optional(ofNaN) : std::nullopt;
}

/// Returns whether `tensor` would be dead without `last`.
static bool onlyFeeds(Value tensor, Operation *last, int steps) {
  return llvm::all_of(tensor.getUsers(), [&](Operation *user) {
    return user == last || (steps > 0 && isa<ViewOp, linalg::GenericOp>(user) &&
                            user->getNumResults() == 1 &&
                            onlyFeeds(user->getResult(0), last, steps - 1));
  });
}

std::optional<View> ingot::matchZeroedNaN(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || !isElementwiseGeneric(op))
    return std::nullopt;
  auto [select, operands] =
      Term::of(op, getYielded(op)).matchOp<arith::SelectOp>();
  if (!select)
    return std::nullopt;
  for (bool zeroIfTrue : {true, false}) {
    const Term &x = operands[zeroIfTrue ? 2 : 1];
    std::optional<View> read = x.matchRead();
    if (read && operands[zeroIfTrue ? 1 : 2].matchConstant() == 0.0 &&
        matchNaNTest(operands[0], x) == zeroIfTrue &&
        onlyFeeds(read->source, op, kMaxStepsToSelect))
      return read;
  }
  return std::nullopt;
}
