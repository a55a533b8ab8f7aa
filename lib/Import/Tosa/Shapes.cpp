//===- Shapes.cpp - Ops that compute a !tosa.shape ------------------------===//

#include "Lowerings.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

static FailureOr<Extent> computeQuotient(Operation *op, Sizes &sizes,
                                         const Extent &lhs, const Extent &rhs) {
  if (failed(sizes.requireAtLeast(rhs, 1, "a divisor")))
    return failure();
  if (isa<tosa::DivCeilShapeOp>(op))
    return sizes.divide(sizes.add(lhs, sizes.add(rhs, -1)), rhs);
  Extent quotient = sizes.divide(lhs, rhs);
  return isa<tosa::ModShapeOp>(op) ? sizes.add(lhs, quotient * rhs * -1)
                                   : quotient;
}

static FailureOr<Extent> computeBinary(Operation *op, Sizes &sizes,
                                       const Extent &lhs, const Extent &rhs) {
  if (isa<tosa::AddShapeOp>(op))
    return sizes.add(lhs, rhs);
  if (isa<tosa::SubShapeOp>(op))
    return sizes.add(lhs, rhs * -1);
  if (isa<tosa::MulShapeOp>(op))
    return lhs * rhs;
  if (isa<tosa::MaxShapeOp>(op))
    return sizes.max(lhs, rhs);
  if (isa<tosa::MinShapeOp>(op))
    return sizes.min(lhs, rhs);
  return computeQuotient(op, sizes, lhs, rhs);
}

static FailureOr<Shape> evaluateBinary(Operation *op, TosaBuilder &b) {
  FailureOr<Shape> lhs = b.getShapeOperand(op->getOperand(0));
  if (failed(lhs))
    return failure();
  FailureOr<Shape> rhs = b.getShapeOperand(op->getOperand(1));
  if (failed(rhs))
    return failure();
  for (auto [left, right] : llvm::zip(*lhs, *rhs)) {
    FailureOr<Extent> size = computeBinary(op, b.sizes, left, right);
    if (failed(size))
      return failure();
    left = *size;
  }
  return lhs;
}

/// Takes the power or the logarithm of static sizes.
static FailureOr<Shape> evaluateUnary(Operation *op, TosaBuilder &b) {
  FailureOr<SmallVector<int64_t>> sizes = b.getConstantShape(op->getOperand(0));
  if (failed(sizes))
    return failure();
  bool isPower = isa<tosa::Exp2ShapeOp>(op);
  Shape shape;
  for (int64_t size : *sizes) {
    if (isPower ? size < 0 || size > 62 : size < 1)
      return b.refuse() << "not defined for " << size;
    if (isPower)
      shape.push_back(int64_t{1} << size);
    else
      shape.push_back(isa<tosa::Log2CeilShapeOp>(op) ? llvm::Log2_64_Ceil(size)
                                                     : llvm::Log2_64(size));
  }
  return shape;
}

static FailureOr<Shape> evaluateConcat(tosa::ConcatShapeOp op, TosaBuilder &b) {
  Shape shape;
  for (Value input : op.getInput()) {
    FailureOr<Shape> part = b.getShapeOperand(input);
    if (failed(part))
      return failure();
    llvm::append_range(shape, *part);
  }
  return shape;
}

static FailureOr<Shape> evaluateSlice(tosa::SliceShapeOp op, TosaBuilder &b) {
  FailureOr<Shape> shape = b.getShapeOperand(op.getInput());
  if (failed(shape))
    return failure();
  APInt start;
  if (!matchPattern(op.getStart(), m_ConstantInt(&start)))
    return b.refuse() << "expected a constant start";
  int64_t first = start.getSExtValue();
  int64_t count = op.getType().getRank();
  if (first < 0 || first + count > std::ssize(*shape))
    return b.refuse() << "cannot take " << count << " sizes from position "
                      << first << " of " << shape->size();
  return Shape(ArrayRef(*shape).slice(first, count));
}

FailureOr<Shape> from_tosa::evaluateShape(Operation *op, TosaBuilder &b) {
  return llvm::TypeSwitch<Operation *, FailureOr<Shape>>(op)
      .Case([&](tosa::ConstShapeOp constant) {
        return llvm::to_vector_of<Extent, 4>(
            constant.getValues().getValues<int64_t>());
      })
      .Case([&](tosa::DimOp dim) {
        return Shape{Extent::of(dim.getInput1(), dim.getAxis())};
      })
      .Case([&](tosa::ConcatShapeOp join) { return evaluateConcat(join, b); })
      .Case([&](tosa::SliceShapeOp slice) { return evaluateSlice(slice, b); })
      .Case<tosa::Exp2ShapeOp, tosa::Log2CeilShapeOp, tosa::Log2FloorShapeOp>(
          [&](auto) { return evaluateUnary(op, b); })
      .Case<tosa::AddShapeOp, tosa::DivCeilShapeOp, tosa::DivFloorShapeOp,
            tosa::MaxShapeOp, tosa::MinShapeOp, tosa::ModShapeOp,
            tosa::MulShapeOp, tosa::SubShapeOp>(
          [&](auto) { return evaluateBinary(op, b); })
      .Default([&](Operation *) { return b.refuse() << "not supported"; });
}
