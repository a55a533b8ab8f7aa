//===- Sizes.cpp - Arithmetic on sizes ------------------------------------===//

#include "ingot/Lowering/Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// How many minima, maxima and quotients a proof looks through. Each doubles
/// its cost, and the bounds of a slice of a slice need three.
static constexpr int kMaxProofDepth = 3;

/// Returns the run-time part of a size that is not zero.
static Extent getUnit(const Extent &size) {
  return *size.divide(size.getFactor());
}

void lowering::cancelCommonAtoms(Extent &lhs, Extent &rhs) {
  for (auto [value, axis] : llvm::to_vector(lhs.getAtoms())) {
    Extent atom = axis < 0 ? Extent::of(value) : Extent::of(value, axis);
    std::optional<Extent> left = lhs.divide(atom);
    std::optional<Extent> right = rhs.divide(atom);
    if (left && right && rhs != 0) {
      lhs = *left;
      rhs = *right;
    }
  }
}

Extent Sizes::buildOnce(Kind kind, const Extent &lhs, const Extent &rhs,
                        function_ref<Value(Value, Value)> build) {
  Shape operands{lhs, rhs};
  for (const Built &known : built)
    if (known.kind == kind && known.operands == operands)
      return known.result;
  Value left = lhs.buildValue(b, b.getLoc());
  Value right = rhs.buildValue(b, b.getLoc());
  built.push_back({kind, operands, Extent::of(build(left, right))});
  return built.back().result;
}

const Sizes::Built *Sizes::findOrigin(const Extent &size) const {
  const auto *found = std::ranges::find(built, size, &Built::result);
  return found == built.end() ? nullptr : found;
}

void Sizes::addTerms(Shape &terms, const Extent &size) const {
  if (size == 0)
    return;
  Extent unit = getUnit(size);
  if (const Built *sum = findOrigin(unit); sum && sum->kind == Kind::Sum) {
    for (const Extent &term : sum->operands)
      addTerms(terms, term * size.getFactor());
    return;
  }
  auto *like = std::ranges::find(terms, unit, getUnit);
  if (like == terms.end())
    terms.push_back(size);
  else if (int64_t factor = like->getFactor() + size.getFactor())
    *like = unit * factor;
  else
    terms.erase(like);
}

Extent Sizes::add(const Extent &lhs, const Extent &rhs) {
  if (lhs == 0 || rhs == 0)
    return lhs == 0 ? rhs : lhs;
  Shape terms;
  addTerms(terms, lhs);
  addTerms(terms, rhs);
  if (terms.size() < 2)
    return terms.empty() ? 0 : terms.front();
  for (const Built &known : built)
    if (known.kind == Kind::Sum &&
        std::ranges::is_permutation(known.operands, terms))
      return known.result;
  Offset sum;
  for (const Extent &term : terms)
    sum += term;
  built.push_back({Kind::Sum, terms, Extent::of(sum.build(b, b.getLoc()))});
  return built.back().result;
}

Extent Sizes::divide(Extent size, Extent divisor) {
  cancelCommonAtoms(size, divisor);
  if (std::optional<Extent> exact = size.divide(divisor))
    return *exact;
  if (size.isStatic() && divisor.isStatic())
    return size.getFactor() / divisor.getFactor();
  // Sizes may be computed before they are checked, and must not trap then.
  return buildOnce(Kind::Quotient, size, max(divisor, 1),
                   [&](Value left, Value right) -> Value {
                     return arith::DivSIOp::create(b, left, right);
                   });
}

Extent Sizes::min(const Extent &lhs, const Extent &rhs) {
  if (isAtMost(lhs, rhs))
    return lhs;
  if (isAtMost(rhs, lhs))
    return rhs;
  return buildOnce(Kind::Min, lhs, rhs, [&](Value left, Value right) -> Value {
    return arith::MinSIOp::create(b, left, right);
  });
}

Extent Sizes::max(const Extent &lhs, const Extent &rhs) {
  if (isAtMost(rhs, lhs))
    return lhs;
  if (isAtMost(lhs, rhs))
    return rhs;
  return buildOnce(Kind::Max, lhs, rhs, [&](Value left, Value right) -> Value {
    return arith::MaxSIOp::create(b, left, right);
  });
}

/// Returns what a product of run-time values is at least, if it is known not to
/// be negative.
std::optional<int64_t> Sizes::getLowerBound(const Extent &unit,
                                            int depth) const {
  if (unit.isStatic())
    return 1;
  std::optional<int64_t> bound;
  for (const Built &known : built)
    if (known.kind == Kind::AtLeast && known.operands[0] == unit &&
        known.operands[1].getFactor() >= bound.value_or(0))
      bound = known.operands[1].getFactor();
  auto isNatural = [&](const Extent &size) {
    Shape terms;
    addTerms(terms, size);
    return depth > 0 && isNonNegative(terms, depth - 1);
  };
  auto isSize = [&](const Extent::Atom &atom) {
    if (atom.axis >= 0)
      return true;
    Extent size = Extent::of(atom.value);
    if (size != unit)
      return isNatural(size);
    const Built *origin = findOrigin(size);
    return getBroadcastSources(size).size() > 1 ||
           (origin && origin->kind == Kind::Quotient &&
            llvm::all_of(origin->operands, isNatural));
  };
  if (!bound && llvm::all_of(unit.getAtoms(), isSize))
    return 0;
  return bound;
}

bool Sizes::isNonNegative(const Shape &terms, int depth) const {
  std::optional<int64_t> least = 0;
  for (const Extent &term : terms) {
    std::optional<int64_t> bound = getLowerBound(getUnit(term), depth);
    if (!bound || !least || (term.getFactor() < 0 && !term.isStatic()))
      least.reset();
    else
      *least += *bound * term.getFactor();
  }
  if (least >= 0 || depth == 0)
    return least >= 0;

  // A choice is one of its operands, and is also bounded by each.
  for (const auto &[index, term] : llvm::enumerate(terms)) {
    const Built *choice = findOrigin(getUnit(term));
    if (!choice || (choice->kind != Kind::Min && choice->kind != Kind::Max))
      continue;
    auto holdsWith = [&](const Extent &operand) {
      Shape replaced = terms;
      replaced.erase(replaced.begin() + index);
      addTerms(replaced, operand * term.getFactor());
      return isNonNegative(replaced, depth - 1);
    };
    if ((choice->kind == Kind::Max) == (term.getFactor() > 0)
            ? llvm::any_of(choice->operands, holdsWith)
            : llvm::all_of(choice->operands, holdsWith))
      return true;
  }
  return false;
}

bool Sizes::isAtMost(const Extent &lhs, const Extent &rhs,
                     int64_t margin) const {
  if (lhs.isStatic() && rhs.isStatic())
    return lhs.getFactor() + margin <= rhs.getFactor();
  if (lhs.isStatic() && rhs.getFactor() > 0 &&
      getLowerBound(getUnit(rhs), kMaxProofDepth) >= lhs.getFactor() + margin)
    return true;
  Shape difference;
  for (const Extent &size : {rhs, lhs * -1, Extent(-margin)})
    addTerms(difference, size);
  return isNonNegative(difference, kMaxProofDepth);
}
