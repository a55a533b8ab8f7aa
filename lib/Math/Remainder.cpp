//===- Remainder.cpp - The exact floating-point remainder -----------------===//

#include "Functions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>

namespace mlir::ingot::formula {

/// Returns an i1 that says whether `condition` holds in any lane.
static Value holdsInAnyLane(Term condition) {
  ImplicitLocOpBuilder &b = condition.getBuilder();
  Value lanes = condition.getValue();
  auto type = dyn_cast<VectorType>(lanes.getType());
  if (!type)
    return lanes;
  if (type.getRank() != 1)
    lanes = vector::ShapeCastOp::create(b,
                                        VectorType::get(type.getNumElements(),
                                                        b.getI1Type(),
                                                        type.isScalable()),
                                        lanes);
  return vector::ReductionOp::create(b, vector::CombiningKind::OR, lanes);
}

/// One step of long division. It divides by `divisor` times a power of two that
/// keeps the quotient an exact integer, and so the new remainder exact.
static Term shrinkRemainder(Term rest, Term divisor, Term mantissa) {
  Term leadingBit = fromBits(asBits(rest) & asBits(rest.like(kInfinity)));
  Term scaled =
      atLeast(mantissa * std::ldexp(1, 3 - rest.getFractionBits()) * leadingBit,
              divisor);
  Term next = fma(-floor(rest / scaled), scaled, rest);
  // The division may have rounded up to the next integer.
  return select(rest >= divisor, select(next < 0, next + scaled, next), rest);
}

Term fmod(Term x, Term y) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Term divisor = abs(y);
  Term mantissa = decompose(divisor).mantissa;
  Value start =
      select((abs(x) < kInfinity) & (divisor > 0), abs(x), kNaN).getValue();
  // Both callbacks get `b` itself, moved into the loop.
  auto loop = scf::WhileOp::create(
      b, start.getType(), start,
      [&](OpBuilder &, Location, ValueRange rest) {
        scf::ConditionOp::create(b, holdsInAnyLane(Term(b, rest[0]) >= divisor),
                                 rest);
      },
      [&](OpBuilder &, Location, ValueRange rest) {
        scf::YieldOp::create(
            b, shrinkRemainder({b, rest[0]}, divisor, mantissa).getValue());
      });
  return copySign({b, loop.getResult(0)}, x);
}

} // namespace mlir::ingot::formula
