//===- SizeChecks.cpp - What ops demand of sizes --------------------------===//

#include "ingot/Lowering/Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;
using arith::CmpIPredicate;

/// Returns the one run-time value that `size` is.
static Value getValue(const Extent &size) {
  return size.getAtoms().front().value;
}

Value Sizes::buildIsOne(Value size) {
  return arith::CmpIOp::create(b, CmpIPredicate::eq, size,
                               arith::ConstantIndexOp::create(b, 1));
}

Value Sizes::buildAssert(Value condition, const Twine &message) {
  cf::AssertOp::create(b, condition, (subject + ": " + message).str());
  return condition;
}

InFlightDiagnostic Sizes::refuse() {
  return emitError(b.getLoc()) << subject << ": ";
}

Shape Sizes::getBroadcastSources(const Extent &size) const {
  for (const Broadcast &known : broadcasts)
    if (known.result == size && !size.isStatic())
      return known.sources;
  return {size};
}

FailureOr<Extent> Sizes::broadcast(const Extent &lhs, const Extent &rhs,
                                   const Twine &what) {
  if (lhs == rhs || rhs == 1)
    return lhs;
  if (lhs == 1)
    return rhs;
  if (lhs.isStatic() && rhs.isStatic())
    return refuse() << what << " must be equal or 1, found " << lhs.getFactor()
                    << " and " << rhs.getFactor();

  // A table of positions that is cut to a length is 1 only if the length is.
  for (const auto &[cut, length] : {std::pair(lhs, rhs), std::pair(rhs, lhs)})
    if (const Built *origin = findOrigin(cut);
        origin && origin->kind == Kind::Min &&
        llvm::is_contained(origin->operands, length) &&
        isAtMost(2, origin->operands[origin->operands[0] == length ? 1 : 0]))
      return unify(length, cut, what);

  // Broadcasting is associative, commutative and idempotent, so the set of
  // sizes that went into it decides its result.
  Shape sources = getBroadcastSources(lhs);
  for (const Extent &source : getBroadcastSources(rhs))
    if (!llvm::is_contained(sources, source))
      sources.push_back(source);
  for (const Broadcast &known : broadcasts)
    if (std::ranges::is_permutation(known.sources, sources))
      return known.result;

  Value left = lhs.buildValue(b, b.getLoc());
  Value right = rhs.buildValue(b, b.getLoc());
  Value compatible = arith::CmpIOp::create(b, CmpIPredicate::eq, left, right);
  for (const auto &[size, value] :
       {std::pair(lhs, left), std::pair(rhs, right)})
    if (!size.isStatic())
      compatible = arith::OrIOp::create(b, compatible, buildIsOne(value));
  buildAssert(compatible, what + " must be equal or 1");

  Extent result = lhs.isStatic() ? lhs : rhs;
  if (!result.isStatic())
    result = Extent::of(
        arith::SelectOp::create(b, buildIsOne(left), right, left).getResult());
  broadcasts.push_back({sources, result});
  return result;
}

Extent Sizes::getBroadcastStep(const Extent &size, const Extent &full) {
  if (size == full)
    return 1;
  if (size.isStatic())
    return size == 1 ? 0 : 1;
  if (llvm::any_of(settled, [&](const Settled &known) {
        return known.choice == size && known.chosen == full;
      }))
    return 1;
  return buildOnce(Kind::Step, size, full, [&](Value value, Value) -> Value {
    Value repeats = buildIsOne(value);
    Value zero = arith::ConstantIndexOp::create(b, 0);
    return arith::SelectOp::create(b, repeats, zero,
                                   arith::ConstantIndexOp::create(b, 1));
  });
}

/// Records that `choice` has to equal `chosen`, if that is one of its operands.
bool Sizes::trySettle(const Extent &choice, const Extent &chosen,
                      const Twine &message) {
  if (const auto *known = std::ranges::find(settled, choice, &Settled::choice);
      known != settled.end())
    return known->chosen == chosen;
  Shape operands = getBroadcastSources(choice);
  if (const Built *origin = findOrigin(choice))
    if (origin->kind == Kind::Min || origin->kind == Kind::Max)
      operands = origin->operands;
  // A check inside a branch says nothing about the ops outside it.
  if (operands.size() < 2 || chosen.isStatic() ||
      !llvm::is_contained(operands, chosen) ||
      getValue(choice).getParentBlock() != b.getInsertionBlock())
    return false;
  settled.push_back({choice, chosen, (subject + ": " + message).str()});
  return true;
}

FailureOr<Extent> Sizes::unify(const Extent &lhs, const Extent &rhs,
                               const Twine &what) {
  if (lhs == rhs)
    return lhs;
  if (lhs.isStatic() && rhs.isStatic())
    return refuse() << what << " must be equal, found " << lhs.getFactor()
                    << " and " << rhs.getFactor();
  buildOnce(Kind::Equal, lhs, rhs, [&](Value left, Value right) {
    return buildAssert(arith::CmpIOp::create(b, CmpIPredicate::eq, left, right),
                       what + " must be equal");
  });
  if (lhs.isStatic() || rhs.isStatic())
    return rhs.isStatic() ? rhs : lhs;

  Extent left = lhs;
  Extent right = rhs;
  cancelCommonAtoms(left, right);
  if (left.getFactor() != right.getFactor())
    return lhs;
  left = *left.divide(left.getFactor());
  right = *right.divide(right.getFactor());
  if (trySettle(left, right, what + " must be equal"))
    return rhs;
  trySettle(right, left, what + " must be equal");
  return lhs;
}

LogicalResult Sizes::requireAtLeast(const Extent &size, int64_t minimum,
                                    const Twine &what) {
  if (isAtMost(minimum, size))
    return success();
  std::string message = (what + " must be at least " + Twine(minimum)).str();
  if (size.isStatic())
    return refuse() << message << ", found " << size.getFactor();
  buildOnce(Kind::AtLeast, size, minimum, [&](Value left, Value right) {
    return buildAssert(
        arith::CmpIOp::create(b, CmpIPredicate::sge, left, right), message);
  });
  return success();
}

void Sizes::settleChoices() {
  auto resolve = [&](const Extent &size) {
    const auto *known = std::ranges::find(settled, size, &Settled::choice);
    return known == settled.end() ? size : known->chosen;
  };
  Block *block = b.getInsertionBlock();
  OpBuilder::InsertionGuard guard(b);
  for (const Built &step : built) {
    if (step.kind != Kind::Step ||
        resolve(step.operands[0]) != resolve(step.operands[1]) ||
        getValue(step.result).getParentBlock() != block)
      continue;
    b.setInsertionPointAfterValue(getValue(step.result));
    getValue(step.result)
        .replaceAllUsesWith(arith::ConstantIndexOp::create(b, 1));
  }

  // One choice may be an operand of another, so all are built before any goes.
  SmallVector<Operation *> checks;
  for (const auto &[choice, chosen, message] : settled) {
    Value value = getValue(choice);
    b.setInsertionPointAfterValue(value);
    Value operand = chosen.buildValue(b, value.getLoc());
    auto equal = arith::CmpIOp::create(b, value.getLoc(), CmpIPredicate::eq,
                                       value, operand);
    cf::AssertOp::create(b, value.getLoc(), equal, message);
    checks.push_back(equal);
  }
  for (Operation *check : checks)
    check->getOperand(0).replaceAllUsesExcept(check->getOperand(1), check);
  settled.clear();
}
