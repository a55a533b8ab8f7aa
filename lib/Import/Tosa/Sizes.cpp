//===- Sizes.cpp - Arithmetic and checks on sizes -------------------------===//

#include "Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;
using arith::CmpIPredicate;

Extent Sizes::buildOnce(Kind kind, const Extent &lhs, const Extent &rhs,
                        function_ref<Value(Value, Value)> build) {
  for (const Built &known : built)
    if (known.kind == kind && known.lhs == lhs && known.rhs == rhs)
      return known.result;
  Value left = lhs.buildValue(b, b.getLoc());
  Value right = rhs.buildValue(b, b.getLoc());
  built.push_back({kind, lhs, rhs, Extent::of(build(left, right))});
  return built.back().result;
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

Extent Sizes::add(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() && rhs.isStatic())
    return lhs.getFactor() + rhs.getFactor();
  if (lhs == 0 || rhs == 0)
    return lhs == 0 ? rhs : lhs;
  return buildOnce(Kind::Sum, lhs, rhs, [&](Value left, Value right) -> Value {
    return arith::AddIOp::create(b, left, right);
  });
}

Extent Sizes::max(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() && rhs.isStatic())
    return std::max(lhs.getFactor(), rhs.getFactor());
  return buildOnce(Kind::Maximum, lhs, rhs,
                   [&](Value left, Value right) -> Value {
                     return arith::MaxSIOp::create(b, left, right);
                   });
}

Extent Sizes::min(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() && rhs.isStatic())
    return std::min(lhs.getFactor(), rhs.getFactor());
  return buildOnce(Kind::Minimum, lhs, rhs,
                   [&](Value left, Value right) -> Value {
                     return arith::MinSIOp::create(b, left, right);
                   });
}

Extent Sizes::divide(const Extent &size, const Extent &divisor) {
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
  return buildOnce(Kind::Step, size, 1, [&](Value value, Value one) -> Value {
    Value repeats = arith::CmpIOp::create(b, CmpIPredicate::eq, value, one);
    return arith::SelectOp::create(b, repeats,
                                   arith::ConstantIndexOp::create(b, 0), one);
  });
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
  return rhs.isStatic() ? rhs : lhs;
}

LogicalResult Sizes::requireAtLeast(const Extent &size, int64_t minimum,
                                    const Twine &what) {
  if (size.getStatic().value_or(0) >= minimum)
    return success();
  std::string message = (what + " must be at least " + Twine(minimum)).str();
  if (size.isStatic())
    return refuse() << message << ", found " << size.getFactor();
  buildAtLeast(size, minimum, message);
  return success();
}

LogicalResult Sizes::requireNatural(const Extent &amount, const Twine &what) {
  bool isProductOfSizes =
      amount.getFactor() >= 0 &&
      llvm::all_of(amount.getAtoms(),
                   [](const Extent::Atom &atom) { return atom.axis >= 0; });
  if (amount.isStatic() || isProductOfSizes)
    return requireAtLeast(amount, 0, what);
  buildAtLeast(amount, 0, what + " must be at least 0");
  return success();
}

void Sizes::buildAtLeast(const Extent &size, int64_t minimum,
                         const Twine &message) {
  buildOnce(Kind::AtLeast, size, minimum, [&](Value left, Value right) {
    return buildAssert(
        arith::CmpIOp::create(b, CmpIPredicate::sge, left, right), message);
  });
}
