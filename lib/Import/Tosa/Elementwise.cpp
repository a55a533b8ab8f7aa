//===- Elementwise.cpp - Elementwise ops ----------------------------------===//

#include "Formulas.h"
#include "Lowerings.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

/// Returns the operands that broadcast, without shifts and zero points.
static ValueRange getElementwiseInputs(Operation *op) {
  if (isa<tosa::MulOp>(op))
    return op->getOperands().take_front(2);
  if (isa<tosa::NegateOp>(op))
    return op->getOperands().take_front(1);
  return op->getOperands();
}

static FailureOr<Shape> broadcastShapes(TosaBuilder &b, ValueRange inputs) {
  Shape shape = getShape(inputs.front());
  for (Value input : inputs.drop_front()) {
    Shape other = getShape(input);
    if (other.size() != shape.size())
      return b.refuse() << "expected operands of one rank, found "
                        << shape.size() << " and " << other.size();
    for (auto [axis, size] : llvm::enumerate(shape)) {
      FailureOr<Extent> common = b.sizes.broadcast(
          size, other[axis], "the operands' sizes along axis " + Twine(axis));
      if (failed(common))
        return failure();
      size = *common;
    }
  }
  return shape;
}

FailureOr<Value> from_tosa::lowerElementwise(Operation *op, TosaBuilder &b) {
  Formula formula = getFormula(op, b);
  if (!formula)
    return b.refuse() << "not supported for "
                      << b.getFunctionType(op->getOperandTypes(),
                                           op->getResultTypes());
  // `tosa.apply_scale` also stands in the bodies of linalg ops.
  if (!isa<TensorType>(op->getResult(0).getType()))
    return formula(op->getOperands());
  ValueRange inputs = getElementwiseInputs(op);
  FailureOr<Shape> shape = broadcastShapes(b, inputs);
  if (failed(shape))
    return failure();
  SmallVector<Access> accesses;
  for (Value input : inputs)
    accesses.push_back(b.broadcast(input, *shape, b.getLoops(shape->size())));
  return b.buildMap(*shape, getElementTypeOrSelf(op->getResult(0)), accesses,
                    formula);
}
