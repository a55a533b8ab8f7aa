//===- Guard.cpp - Which terms of a reduction count -----------------------===//
//
// Nothing here simplifies a condition or reasons about it. Each function walks
// the body once, and builds a fixed number of ops for each that it meets.
//
//===----------------------------------------------------------------------===//

#include "Guard.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// The most combinations of indices for which a guard is evaluated.
static constexpr double kMaxGuardElements = 1 << 24;

namespace {
/// Builds conditions at the end of a body, folding those that are constant.
struct ConditionBuilder {
  explicit ConditionBuilder(linalg::GenericOp op)
      : b(ImplicitLocOpBuilder::atBlockTerminator(op.getLoc(), op.getBody())),
        ops(llvm::to_vector(
            llvm::make_pointer_range(op.getBody()->without_terminator()))),
        no(arith::ConstantOp::create(b, b.getBoolAttr(false))),
        yes(arith::ConstantOp::create(b, b.getBoolAttr(true))) {}

  Value both(Value lhs, Value rhs) {
    if (lhs == no || rhs == no)
      return no;
    if (lhs == yes || rhs == yes)
      return lhs == yes ? rhs : lhs;
    return arith::AndIOp::create(b, lhs, rhs);
  }
  Value either(Value lhs, Value rhs) {
    if (lhs == yes || rhs == yes)
      return yes;
    if (lhs == no || rhs == no)
      return lhs == no ? rhs : lhs;
    return arith::OrIOp::create(b, lhs, rhs);
  }
  Value choose(Value condition, Value lhs, Value rhs) {
    return lhs == rhs ? lhs : arith::SelectOp::create(b, condition, lhs, rhs);
  }
  Value negate(Value condition) {
    return arith::XOrIOp::create(b, condition, yes);
  }

  ImplicitLocOpBuilder b;
  /// The body as it was before.
  SmallVector<Operation *> ops;
  Value no;
  Value yes;
};

/// Finds where a scalar may differ from the accumulator.
class GuardFinder : ConditionBuilder {
public:
  explicit GuardFinder(linalg::GenericOp op) : ConditionBuilder(op) {
    Value accumulator = op.getRegionOutputArgs().front();
    for (Operation *user : accumulator.getUsers())
      if (user->getNumOperands() == 2 && !accumulator.getType().isIndex())
        if (std::optional<TypedAttr> neutral = arith::getNeutralElement(user))
          std::tie(combiner, identity) = std::pair(user, *neutral);
    changes[accumulator] = no;
    for (Operation *scalarOp : ops)
      visit(scalarOp);
  }

  Value getGuard(Value updated) const {
    Value guard = changes.lookup(updated);
    return guard == yes ? Value() : guard;
  }

private:
  Value mayCount(Value term) const;
  void visit(Operation *op);

  /// An op that combines the accumulator with a term, and its identity.
  Operation *combiner = nullptr;
  Attribute identity;
  /// Where each scalar may differ from the accumulator, and from the identity.
  DenseMap<Value, Value> changes;
  DenseMap<Value, Value> counts;
};
} // namespace

Value GuardFinder::mayCount(Value term) const {
  Attribute constant;
  if (!matchPattern(term, m_Constant(&constant)))
    return counts.lookup_or(term, yes);
  bool addsZero = isa_and_present<arith::AddFOp>(combiner) &&
                  matchPattern(constant, m_AnyZeroFloat());
  return addsZero || constant == identity ? no : yes;
}

void GuardFinder::visit(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Value lhs = select.getTrueValue();
    Value rhs = select.getFalseValue();
    Value condition = select.getCondition();
    if (changes.contains(lhs) || changes.contains(rhs))
      changes[select] = choose(condition, changes.lookup_or(lhs, yes),
                               changes.lookup_or(rhs, yes));
    counts[select] = choose(condition, mayCount(lhs), mayCount(rhs));
  } else if (combiner && op->getName() == combiner->getName()) {
    Value result = op->getResult(0);
    Value lhs = op->getOperand(0);
    Value rhs = op->getOperand(1);
    if (changes.contains(rhs))
      std::swap(lhs, rhs);
    if (Value changed = changes.lookup(lhs))
      changes[result] = either(changed, mayCount(rhs));
    else
      counts[result] = either(mayCount(lhs), mayCount(rhs));
  } else if (isa<arith::ExtUIOp>(op) &&
             op->getOperand(0).getType().isInteger(1) &&
             isa_and_present<arith::AddIOp>(combiner)) {
    counts[op->getResult(0)] = op->getOperand(0);
  } else if (isa<arith::MulIOp>(op) &&
             isa_and_present<arith::AddIOp>(combiner)) {
    // Not so for floats, where zero times infinity is NaN.
    counts[op->getResult(0)] =
        both(mayCount(op->getOperand(0)), mayCount(op->getOperand(1)));
  }
}

Value ingot::buildGuard(linalg::GenericOp op) {
  return GuardFinder(op).getGuard(op.getBody()->getTerminator()->getOperand(0));
}

static bool isConnective(Operation *op) {
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp>(op) &&
         op->getResult(0).getType().isInteger(1);
}

/// Returns the loops of each known comparison in `guard`.
static SetVector<LoopSet> findComparisons(linalg::GenericOp op,
                                          const IndexCode &code, Value guard) {
  SetVector<LoopSet> comparisons;
  DenseSet<Value> reached{guard};
  for (Operation &scalarOp : llvm::reverse(*op.getBody())) {
    if (scalarOp.getNumResults() != 1 ||
        !reached.contains(scalarOp.getResult(0)))
      continue;
    if (isConnective(&scalarOp))
      reached.insert_range(scalarOp.getOperands());
    else if (auto loops = code.getLoops(scalarOp.getResult(0)))
      comparisons.insert(*loops);
  }
  return comparisons;
}

SmallVector<LoopSet> ingot::partitionGuard(linalg::GenericOp op,
                                           const IndexCode &code, Value guard,
                                           LoopSet reductions) {
  auto comparisons = findComparisons(op, code, guard).takeVector();
  llvm::sort(comparisons, [&](LoopSet lhs, LoopSet rhs) {
    return std::pair(code.count(lhs), lhs) < std::pair(code.count(rhs), rhs);
  });
  SmallVector<LoopSet> sets;
  for (LoopSet comparison : comparisons) {
    auto isJoined = [&](LoopSet set) {
      return (set & comparison & reductions) != 0;
    };
    LoopSet joined = comparison;
    for (LoopSet set : llvm::make_filter_range(sets, isJoined))
      joined |= set;
    if ((joined & reductions) == 0 || code.count(joined) > kMaxGuardElements)
      continue;
    llvm::erase_if(sets, isJoined);
    sets.push_back(joined);
  }
  return sets;
}

Value ingot::buildProjection(linalg::GenericOp op, const IndexCode &code,
                             Value guard, LoopSet set) {
  ConditionBuilder b(op);
  struct Outcomes {
    Value mayHold;
    Value mayFail;
  };
  DenseMap<Value, Outcomes> outcomes;
  auto get = [&](Value condition) -> Outcomes {
    if (matchPattern(condition, m_One()))
      return {b.yes, b.no};
    if (matchPattern(condition, m_Zero()))
      return {b.no, b.yes};
    std::optional<LoopSet> loops = code.getLoops(condition);
    if (loops && (*loops & ~set) == 0)
      return {condition, b.negate(condition)};
    return outcomes.lookup_or(condition, Outcomes{b.yes, b.yes});
  };
  auto choose = [&](Outcomes condition, Outcomes lhs, Outcomes rhs) {
    return Outcomes{b.either(b.both(condition.mayHold, lhs.mayHold),
                             b.both(condition.mayFail, rhs.mayHold)),
                    b.either(b.both(condition.mayHold, lhs.mayFail),
                             b.both(condition.mayFail, rhs.mayFail))};
  };

  for (Operation *connective : llvm::make_filter_range(b.ops, isConnective)) {
    Outcomes first = get(connective->getOperand(0));
    Outcomes second = get(connective->getOperand(1));
    Outcomes result;
    if (isa<arith::AndIOp>(connective))
      result = {b.both(first.mayHold, second.mayHold),
                b.either(first.mayFail, second.mayFail)};
    else if (isa<arith::OrIOp>(connective))
      result = {b.either(first.mayHold, second.mayHold),
                b.both(first.mayFail, second.mayFail)};
    else if (isa<arith::XOrIOp>(connective))
      result = choose(first, {second.mayFail, second.mayHold}, second);
    else
      result = choose(first, second, get(connective->getOperand(2)));
    outcomes[connective->getResult(0)] = result;
  }
  return get(guard).mayHold;
}
