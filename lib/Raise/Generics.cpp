//===- Generics.cpp - Recognising and editing generic ops -----------------===//

#include "Generics.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

bool ingot::isElementwiseGeneric(linalg::GenericOp op) {
  return op.getNumResults() == 1 && op.hasPureTensorSemantics() &&
         op.getNumReductionLoops() == 0 &&
         op.getIndexingMapsArray().back().isIdentity() &&
         op.getRegionOutputArgs().front().use_empty();
}

Value ingot::getYielded(linalg::GenericOp op) {
  return op.getBody()->getTerminator()->getOperand(0);
}

bool ingot::hasOneReader(Value tensor) {
  if (!tensor.hasOneUse())
    return false;
  auto view = dyn_cast<ViewOp>(*tensor.user_begin());
  return !view || view->hasOneUse();
}

std::optional<Accumulation> Accumulation::match(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::GenericOp>();
  if (!op || op.getNumResults() != 1 || !op.hasPureTensorSemantics())
    return std::nullopt;
  auto fill = op.getOutputs().front().getDefiningOp<linalg::FillOp>();
  FloatAttr initial;
  if (!fill || !matchPattern(fill.value(), m_Constant(&initial)))
    return std::nullopt;
  Value running = op.getRegionOutputArgs().front();
  Operation *combiner = getYielded(op).getDefiningOp();
  if (!running.hasOneUse() || *running.user_begin() != combiner ||
      combiner->getNumOperands() != 2)
    return std::nullopt;
  Value element = combiner->getOperand(combiner->getOperand(0) == running);
  return Accumulation{op, combiner, element, initial.getValue()};
}

Value ingot::buildFloatCast(OpBuilder &b, Location loc, Value scalar,
                            Type type) {
  // No op converts between two formats of one width, such as f16 and bf16.
  Type from = scalar.getType();
  if (from != type &&
      from.getIntOrFloatBitWidth() == type.getIntOrFloatBitWidth())
    scalar = arith::ExtFOp::create(b, loc, getAccumulatorType(type), scalar);
  return convertScalarToDtype(b, loc, scalar, type, /*isUnsignedCast=*/false);
}

Value ingot::buildTensorCast(OpBuilder &b, Location loc, Value tensor,
                             Type element) {
  if (getElementTypeOrSelf(tensor) == element)
    return tensor;
  Shape shape = getShape(tensor);
  Value empty = buildEmpty(b, loc, shape, element);
  AffineMap identity = b.getMultiDimIdentityMap(shape.size());
  return linalg::GenericOp::create(
             b, loc, empty.getType(), tensor, empty,
             ArrayRef{identity, identity},
             SmallVector<utils::IteratorType>(shape.size(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &b, Location loc, ValueRange elements) {
               linalg::YieldOp::create(
                   b, loc, buildFloatCast(b, loc, elements.front(), element));
             })
      .getResult(0);
}

void ingot::pruneElementwise(linalg::GenericOp op) {
  eraseDeadOps(op);
  for (unsigned input : llvm::reverse(llvm::seq(op.getInputs().size())))
    if (op.getBody()->getArgument(input).use_empty())
      eraseInput(op, input);
}

void ingot::replaceWithReshape(OpBuilder &b, Value from, Value to) {
  // A view counts row-major positions, so its source's shape does not matter.
  from.replaceUsesWithIf(
      to, [](OpOperand &use) { return isa<ViewOp>(use.getOwner()); });
  if (from.use_empty())
    return;
  Value reshaped = buildReshape(b, from.getLoc(), to, getShape(from));
  if (reshaped.getType() != from.getType())
    reshaped =
        tensor::CastOp::create(b, from.getLoc(), from.getType(), reshaped);
  from.replaceAllUsesWith(reshaped);
}
