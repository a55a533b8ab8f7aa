//===- RaiseSoftmax.cpp - Finding softmax in any spelling -----------------===//

#include "Formulas.h"
#include "Root.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_RAISESOFTMAXPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The input of a softmax.
struct Logits {
  Term x;
  Rows rows;
};
} // namespace

/// Returns `x` if `logits` are `x - max(x)`, which has the same softmax.
static Term skipShift(const Logits &logits) {
  constexpr double lowest = -std::numeric_limits<double>::infinity();
  for (const auto &[x, shift] : matchDifference(logits.x))
    if (auto max = matchRowMax(skipFloor(shift, lowest)))
      if (max->reduces(x, logits.rows))
        return x;
  return logits.x;
}

/// Matches `sum(exp(x))`.
static std::optional<Logits> matchSumOfExp(const Term &term) {
  if (std::optional<RowReduction> sum = matchRowSum(term))
    if (std::optional<Term> x = sum->element.matchUnary<math::ExpOp>())
      return Logits{*x, sum->rows};
  return std::nullopt;
}

/// Matches `log(sum(exp(x)))` and `max(x) + log(sum(exp(x - max(x))))`.
static std::optional<Logits> matchLogSumExp(const Term &term) {
  if (std::optional<Term> sum = term.matchUnary<math::LogOp>())
    return matchSumOfExp(*sum);
  for (const auto &[max, log] : term.matchBinary<arith::AddFOp>()) {
    std::optional<Term> sum = log.matchUnary<math::LogOp>();
    std::optional<Logits> shifted = sum ? matchSumOfExp(*sum) : std::nullopt;
    if (!shifted)
      continue;
    for (const auto &[x, shift] : matchDifference(shifted->x))
      if (shift.isSameAs(max) && skipShift(*shifted).isSameAs(x))
        return Logits{x, shifted->rows};
  }
  return std::nullopt;
}

/// Matches `exp(x) / sum(exp(x))`.
static std::optional<Logits> matchSoftmax(const Term &term) {
  for (const auto &[exp, sum] : matchFactor(term, -1))
    if (std::optional<Term> x = exp.matchUnary<math::ExpOp>())
      if (auto logits = matchSumOfExp(sum); logits && logits->x.isSameAs(*x))
        return Logits{*x, logits->rows};
  return std::nullopt;
}

/// Matches `x - log(sum(exp(x)))`.
static std::optional<Logits> matchLogSoftmax(const Term &term) {
  for (const auto &[x, total] : matchDifference(term))
    if (auto logits = matchLogSumExp(total); logits && logits->x.isSameAs(x))
      return Logits{x, logits->rows};
  return std::nullopt;
}

/// Turns the logarithm of a softmax into a log-softmax, and the exponential of
/// a log-softmax into a softmax.
static Value absorbExpOrLog(Root &root) {
  Term term = root.getTerm();
  bool isLog = isa<math::LogOp>(root.getOp());
  std::optional<Term> operand =
      isLog ? term.matchUnary<math::LogOp>() : term.matchUnary<math::ExpOp>();
  std::optional<View> read = operand ? operand->matchRead() : std::nullopt;
  auto softmax = read ? read->source.getDefiningOp<SoftmaxOp>() : SoftmaxOp();
  if (!softmax || softmax.getLog() == isLog)
    return {};
  OpBuilder b(softmax);
  read->source = SoftmaxOp::create(b, root.getLoc(), softmax.getInput(),
                                   softmax.getAxis(), isLog);
  return root.read(*read);
}

static Value raiseSoftmax(Root &root) {
  Operation *op = root.getOp();
  if (isa<math::ExpOp, math::LogOp>(op))
    return absorbExpOrLog(root);
  bool isLog = isa<arith::SubFOp, arith::AddFOp>(op);
  if (!isLog && !isa<arith::MulFOp, arith::DivFOp>(op))
    return {};
  std::optional<Logits> logits =
      isLog ? matchLogSoftmax(root.getTerm()) : matchSoftmax(root.getTerm());
  if (!logits)
    return {};
  return root.readRowOp(skipShift(*logits), logits->rows,
                        [&](OpBuilder &b, Value input, int64_t axis) {
                          return SoftmaxOp::create(b, root.getLoc(), input,
                                                   axis, isLog);
                        });
}

static void raiseNamedSoftmax(linalg::SoftmaxOp op) {
  if (!op.hasPureTensorSemantics() ||
      !isa<FloatType>(getElementTypeOrSelf(op.getInput())))
    return;
  OpBuilder b(op);
  Value raised =
      SoftmaxOp::create(b, op.getLoc(), op.getInput(), op.getDimension());
  Value result = op->getResult(0);
  replaceWithReshape(b, result, raised);
}

namespace {
struct RaiseSoftmaxPass : ingot::impl::RaiseSoftmaxPassBase<RaiseSoftmaxPass> {
  void runOnOperation() override {
    getOperation()->walk(raiseNamedSoftmax);
    replaceRoots(getOperation(), raiseSoftmax);
  }
};
} // namespace
