//===- Combiner.cpp - How a reduction accumulates -------------------------===//

#include "ingot/Analysis/Combiner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

std::optional<Combiner> Combiner::match(Value updated, Value accumulator) {
  Operation *op = updated.getDefiningOp();
  if (!op || !updated.hasOneUse())
    return std::nullopt;

  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    auto greater = select.getCondition().getDefiningOp<arith::CmpFOp>();
    if (!greater || greater.getPredicate() != arith::CmpFPredicate::OGT ||
        greater.getLhs() != select.getTrueValue() ||
        greater.getRhs() != accumulator ||
        select.getFalseValue() != accumulator || !accumulator.hasNUses(2))
      return std::nullopt;
    auto type = cast<FloatType>(updated.getType());
    APFloat lowest =
        APFloat::getInf(type.getFloatSemantics(), /*Negative=*/true);
    return Combiner(op, select.getTrueValue(), FloatAttr::get(type, lowest));
  }

  if (op->getNumOperands() != 2 || !accumulator.hasOneUse() ||
      !llvm::is_contained(op->getOperands(), accumulator) ||
      updated.getType().isIndex())
    return std::nullopt;
  std::optional<TypedAttr> identity = arith::getNeutralElement(op);
  if (!identity)
    return std::nullopt;
  return Combiner(op, op->getOperand(op->getOperand(0) == accumulator ? 1 : 0),
                  *identity);
}

bool Combiner::isFloatSum() const { return isa<arith::AddFOp>(op); }

Value Combiner::build(OpBuilder &b, Location loc, Value lhs, Value rhs) const {
  if (isa<arith::SelectOp>(op))
    return buildPlainMaximum(b, loc, lhs, rhs);
  return b
      .create(loc, op->getName().getIdentifier(), {lhs, rhs}, lhs.getType())
      ->getResult(0);
}

Value ingot::buildPlainMaximum(OpBuilder &b, Location loc, Value term,
                               Value accumulator) {
  Value greater = arith::CmpFOp::create(b, loc, arith::CmpFPredicate::OGT, term,
                                        accumulator);
  return arith::SelectOp::create(b, loc, greater, term, accumulator);
}
