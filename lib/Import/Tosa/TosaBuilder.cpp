//===- TosaBuilder.cpp - The pieces of a lowered TOSA op ------------------===//

#include "TosaBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

void TosaBuilder::moveTo(Operation *op) {
  subject = op;
  sizes.setSubject(op);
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

SmallVector<AffineExpr> TosaBuilder::getLoops(size_t count, size_t first) {
  return llvm::map_to_vector(llvm::seq(first, first + count), [&](size_t loop) {
    return getAffineDimExpr(loop);
  });
}

Access TosaBuilder::broadcast(Value tensor, ArrayRef<Extent> shape,
                              ArrayRef<AffineExpr> loops) {
  View view = View::of(tensor);
  SmallVector<AffineExpr> indices(loops);
  for (int64_t axis : llvm::seq(view.getRank())) {
    Extent step = sizes.getBroadcastStep(view.sizes[axis], shape[axis]);
    if (step == 0)
      indices[axis] = getAffineConstantExpr(0);
    else
      view = view.slice(axis, 0, shape[axis], step);
  }
  return {view == View::of(tensor) ? tensor : view.build(*this, getLoc()),
          indices};
}

Value TosaBuilder::buildGeneric(Value destination, size_t reductions,
                                ArrayRef<Access> inputs, Body body) {
  size_t rank = cast<RankedTensorType>(destination.getType()).getRank();
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.append(reductions, utils::IteratorType::reduction);

  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Access &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(AffineMap::get(iterators.size(), 0, input.indices, context));
  }
  maps.push_back(AffineMap::get(iterators.size(), 0, getLoops(rank), context));
  return linalg::GenericOp::create(
             *this, destination.getType(), tensors, destination, maps,
             iterators,
             [&](OpBuilder &, Location, ValueRange elements) {
               linalg::YieldOp::create(
                   *this, body(elements.drop_back(reductions == 0 ? 1 : 0)));
             })
      .getResult(0);
}

Value TosaBuilder::buildMap(ArrayRef<Extent> shape, Type element,
                            ArrayRef<Access> inputs, Body body) {
  return buildGeneric(buildEmpty(*this, getLoc(), shape, element), 0, inputs,
                      body);
}

Value TosaBuilder::buildReduction(ArrayRef<Extent> shape, size_t reductions,
                                  TypedAttr identity, ArrayRef<Access> inputs,
                                  Body body) {
  Value seed = arith::ConstantOp::create(*this, identity);
  Value empty = buildEmpty(*this, getLoc(), shape, identity.getType());
  Value filled = linalg::FillOp::create(*this, seed, empty).getResult(0);
  return buildGeneric(filled, reductions, inputs, body);
}

Value TosaBuilder::buildPad(Value tensor, ArrayRef<int64_t> padding,
                            Value scalar) {
  return buildDynamicPad(tensor, llvm::to_vector_of<Extent>(padding), scalar);
}

Value TosaBuilder::buildDynamicPad(Value tensor, ArrayRef<Extent> padding,
                                   Value scalar) {
  if (llvm::all_of(padding, [](const Extent &amount) { return amount == 0; }))
    return tensor;
  SmallVector<OpFoldResult> low;
  SmallVector<OpFoldResult> high;
  for (auto [index, amount] : llvm::enumerate(padding))
    (index % 2 == 0 ? low : high).push_back(amount.build(*this, getLoc()));
  return tensor::PadOp::create(*this, Type(), tensor, low, high, scalar);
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
