//===- Reduction.cpp - Reductions along one axis --------------------------===//

#include "Combiner.h"
#include "Lowerings.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

static Value reduceAxis(TosaBuilder &b, Value input, int64_t axis,
                        Combiner combiner) {
  Shape shape = getShape(input);
  // TOSA lets a scalar be reduced along axis 0.
  if (shape.empty())
    return input;
  shape.erase(shape.begin() + axis);
  SmallVector<AffineExpr> indices = b.getLoops(shape.size());
  indices.insert(indices.begin() + axis, b.getAffineDimExpr(shape.size()));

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
