//===- TosaBuilder.cpp - The pieces of a lowered TOSA op ------------------===//

#include "TosaBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

void TosaBuilder::moveTo(Operation *op) {
  subject = op;
  sizes.setSubject(op->getName().getStringRef());
  setLoc(op->getLoc());
  setInsertionPoint(op);
}

InFlightDiagnostic TosaBuilder::refuse() {
  return mlir::emitError(getLoc()) << subject->getName().getStringRef() << ": ";
}

bool TosaBuilder::getFlag(StringRef name) const {
  auto flag = subject->getAttrOfType<BoolAttr>(name);
  return flag && flag.getValue();
}

FailureOr<Shape> TosaBuilder::getShapeOperand(Value shape) {
  auto found = shapes.find(shape);
  if (found == shapes.end())
    return refuse() << "expected each shape operand to come from a shape op";
  return found->second;
}

FailureOr<SmallVector<int64_t>> TosaBuilder::getConstantShape(Value shape) {
  FailureOr<Shape> elements = getShapeOperand(shape);
  if (failed(elements))
    return failure();
  if (!llvm::all_of(*elements, std::mem_fn(&Extent::isStatic)))
    return refuse() << "expected a shape that is known at compile time";
  return llvm::to_vector_of<int64_t>(
      llvm::map_range(*elements, std::mem_fn(&Extent::getFactor)));
}

Value TosaBuilder::convertTensor(Value tensor, Type element) {
  if (getElementTypeOrSelf(tensor) == element)
    return tensor;
  Shape shape = getShape(tensor);
  return buildMap(shape, element, Access{tensor, getLoops(shape.size())},
                  [&](ValueRange x) { return convert(x[0], element); });
}

Value TosaBuilder::convert(Value scalar, Type type, bool isUnsigned) {
  // Neither of f16 and bf16 extends to the other.
  Type source = scalar.getType();
  if (source != type && source.isFloat(16) && type.isFloat(16))
    scalar = arith::ExtFOp::create(*this, getF32Type(), scalar);
  return convertScalarToDtype(*this, getLoc(), scalar, type, isUnsigned);
}

Value TosaBuilder::getScalar(Value tensor) {
  SplatElementsAttr splat;
  if (matchPattern(tensor, m_Constant(&splat)))
    return arith::ConstantOp::create(*this, splat.getSplatValue<TypedAttr>());
  SmallVector<Value> origin(cast<RankedTensorType>(tensor.getType()).getRank(),
                            getConstant(getIndexType(), 0));
  return tensor::ExtractOp::create(*this, tensor, origin);
}

Value TosaBuilder::widen(Value element, Type type, Value zeroPoint) {
  Value wide = convert(element, type, isUnsigned());
  // TOSA allows a float no other zero point than zero.
  if (isa<FloatType>(type) || isZeroTensor(zeroPoint))
    return wide;
  Value zero = getScalar(zeroPoint);
  if (APInt value; matchPattern(zero, m_ConstantInt(&value)))
    zero = getConstant(type, isUnsigned()
                                 ? static_cast<int64_t>(value.getZExtValue())
                                 : value.getSExtValue());
  return arith::SubIOp::create(*this, wide, convert(zero, type, isUnsigned()));
}

Value TosaBuilder::getConstant(Type type, int64_t value) {
  if (isa<FloatType>(type))
    return arith::ConstantOp::create(
        *this, getFloatAttr(type, static_cast<double>(value)));
  return arith::ConstantOp::create(*this, getIntegerAttr(type, value));
}

bool from_tosa::isZeroTensor(Value tensor) {
  return matchPattern(tensor, m_Zero()) ||
         matchPattern(tensor, m_AnyZeroFloat());
}
