//===- Reduction.cpp - Reductions along one axis --------------------------===//

#include "Combiner.h"
#include "Lowerings.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// Returns the indices of a tensor of `rank` whose `axis` is the last loop.
static SmallVector<AffineExpr> getReducedIndices(TosaBuilder &b, size_t rank,
                                                 int64_t axis) {
  SmallVector<AffineExpr> indices = b.getLoops(rank - 1);
  indices.insert(indices.begin() + axis, b.getAffineDimExpr(rank - 1));
  return indices;
}

static Value reduceAxis(TosaBuilder &b, Value input, int64_t axis,
                        Combiner combiner) {
  Shape shape = getShape(input);
  // TOSA lets a scalar be reduced along axis 0.
  if (shape.empty())
    return input;
  SmallVector<AffineExpr> indices = getReducedIndices(b, shape.size(), axis);
  shape.erase(shape.begin() + axis);
  Value reduced = b.buildReduction(
      shape, 1, combiner.getIdentity(b), Access{input, indices},
      [&](ValueRange x) {
        return combiner.build(b, x[1], b.convert(x[0], combiner.type));
      });
  shape.insert(shape.begin() + axis, 1);
  return buildReshape(b, b.getLoc(),
                      b.convertTensor(reduced, getElementTypeOrSelf(input)),
                      shape);
}

/// Reduces with a bitwise operation, which is a logical one only on booleans.
static FailureOr<Value> reduceBooleans(TosaBuilder &b, Value input,
                                       int64_t axis,
                                       arith::AtomicRMWKind kind) {
  if (!getElementTypeOrSelf(input).isInteger(1))
    return b.refuse() << "expected booleans, found " << input.getType();
  return reduceAxis(b, input, axis, {kind, b.getI1Type()});
}

/// Builds whether two elements are equal, or both NaN.
static Value buildIsSame(TosaBuilder &b, Value lhs, Value rhs) {
  if (!isa<FloatType>(lhs.getType()))
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lhs, rhs);
  auto isNaN = [&](Value x) -> Value {
    return arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, x, x);
  };
  Value equal = arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, lhs, rhs);
  Value leftIsNaN = isNaN(lhs);
  return arith::OrIOp::create(b, equal,
                              arith::AndIOp::create(b, leftIsNaN, isNaN(rhs)));
}

/// Finds the maximum, and then the least position that holds it. Unlike one
/// pass that carries both, these are plain reductions, which vectorize.
FailureOr<Value> from_tosa::lower(tosa::ArgMaxOp op, TosaBuilder &b) {
  Value input = op.getInput();
  int64_t axis = op.getAxis();
  Shape shape = getShape(input);
  Type element = getElementTypeOrSelf(op.getType());
  if (shape.empty() || !element.isInteger())
    return b.refuse() << "expected an input with an axis, and integer results";
  if (failed(b.sizes.requireAtLeast(
          shape[axis], 1, "the input's size along axis " + Twine(axis))))
    return failure();
  Value maxima = reduceAxis(b, input, axis,
                            Combiner::maximum(getElementTypeOrSelf(input),
                                              op.getNanMode(), b.isUnsigned()));
  Access candidates{input, getReducedIndices(b, shape.size(), axis)};
  shape.erase(shape.begin() + axis);
  Access winners{buildReshape(b, b.getLoc(), maxima, shape),
                 b.getLoops(shape.size())};
  Combiner first{arith::AtomicRMWKind::mins, element};
  return b.buildReduction(
      shape, 1, first.getIdentity(b), {candidates, winners}, [&](ValueRange x) {
        Value position = arith::IndexCastOp::create(
            b, element, linalg::IndexOp::create(b, shape.size()));
        Value never = arith::ConstantOp::create(b, first.getIdentity(b));
        return first.build(b, x[2],
                           arith::SelectOp::create(
                               b, buildIsSame(b, x[0], x[1]), position, never));
      });
}

FailureOr<Value> from_tosa::lower(tosa::ReduceAllOp op, TosaBuilder &b) {
  return reduceBooleans(b, op.getInput(), op.getAxis(),
                        arith::AtomicRMWKind::andi);
}

FailureOr<Value> from_tosa::lower(tosa::ReduceAnyOp op, TosaBuilder &b) {
  return reduceBooleans(b, op.getInput(), op.getAxis(),
                        arith::AtomicRMWKind::ori);
}

FailureOr<Value> from_tosa::lower(tosa::ReduceMaxOp op, TosaBuilder &b) {
  return reduceAxis(b, op.getInput(), op.getAxis(),
                    Combiner::maximum(getElementTypeOrSelf(op.getInput()),
                                      op.getNanMode(), b.isUnsigned()));
}

FailureOr<Value> from_tosa::lower(tosa::ReduceMinOp op, TosaBuilder &b) {
  return reduceAxis(b, op.getInput(), op.getAxis(),
                    Combiner::minimum(getElementTypeOrSelf(op.getInput()),
                                      op.getNanMode(), b.isUnsigned()));
}

FailureOr<Value> from_tosa::lower(tosa::ReduceProductOp op, TosaBuilder &b) {
  return reduceAxis(b, op.getInput(), op.getAxis(),
                    Combiner::product(getElementTypeOrSelf(op.getInput())));
}

FailureOr<Value> from_tosa::lower(tosa::ReduceSumOp op, TosaBuilder &b) {
  return reduceAxis(b, op.getInput(), op.getAxis(),
                    Combiner::sum(getElementTypeOrSelf(op.getInput())));
}
