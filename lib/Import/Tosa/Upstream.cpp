//===- Upstream.cpp - Rare ops, by upstream's patterns --------------------===//

#include "Lowerings.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

UpstreamLowering::UpstreamLowering(MLIRContext *context) {
  types.addConversion([](Type type) { return type; });
  RewritePatternSet set(context);
  tosa::populateTosaDecomposeTransposeConv(context, set);
  tosa::populateTosaRescaleToArithConversionPatterns(&set);
  tosa::populateTosaToLinalgConversionPatterns(types, &set);
  tosa::populateTosaToSCFConversionPatterns(&set);
  patterns = std::move(set);
}

/// Gives the results of `op` the sizes that follow from its operands, which may
/// be better known by now. The users see the old types through casts.
static LogicalResult inferResultTypes(InferShapedTypeOpInterface op,
                                      TosaBuilder &b) {
  SmallVector<ShapedTypeComponents> shapes;
  if (failed(op.inferReturnTypeComponents(
          op.getContext(), std::nullopt, op->getOperands(),
          op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
          op->getRegions(), shapes)))
    return success();

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfter(op);
  for (auto [result, shape] : llvm::zip(op->getResults(), shapes)) {
    auto declared = dyn_cast<TensorType>(result.getType());
    if (!declared || !shape.hasRank())
      continue;
    RankedTensorType inferred = declared.clone(shape.getDims());
    if (failed(verifyCompatibleShape(declared, inferred)))
      return b.refuse() << "expected a result of type " << inferred
                        << ", found " << declared;
    if (inferred == declared ||
        (declared.hasRank() &&
         !tensor::preservesStaticInformation(declared, inferred)))
      continue;
    result.setType(inferred);
    auto cast = tensor::CastOp::create(b, declared, result);
    result.replaceAllUsesExcept(cast, cast);
  }
  return success();
}

/// Gives a condition, which has one element, the rank 0 that upstream expects.
static void dropUnitAxes(TosaBuilder &b, OpOperand &condition) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(condition.getOwner());
  if (isa<RankedTensorType>(condition.get().getType()))
    condition.set(buildReshape(b, b.getLoc(), condition.get(), {}));
}

/// Upstream reads the sizes of a scatter from its last operand alone.
static LogicalResult checkScatter(tosa::ScatterOp op, TosaBuilder &b) {
  Shape values = getShape(op.getValuesIn());
  Shape indices = getShape(op.getIndices());
  Shape input = getShape(op.getInput());
  auto agree = [&](const Extent &lhs, const Extent &rhs, StringRef what) {
    return succeeded(b.sizes.unify(lhs, rhs, "the operands' " + what));
  };
  return success(agree(values[0], input[0], "batch sizes") &&
                 agree(indices[0], input[0], "batch sizes") &&
                 agree(indices[1], input[1], "numbers of updates") &&
                 agree(values[2], input[2], "channels"));
}

/// Brings `op` into a form that upstream lowers correctly.
static LogicalResult prepareForUpstream(Operation *op, TosaBuilder &b) {
  if (auto branch = dyn_cast<tosa::IfOp>(op)) {
    dropUnitAxes(b, branch.getConditionMutable());
    return success();
  }
  if (auto loop = dyn_cast<tosa::WhileOp>(op)) {
    dropUnitAxes(b,
                 loop.getCondGraph().front().getTerminator()->getOpOperand(0));
    return success();
  }
  if (isa<tosa::ArgMaxOp, tosa::TableOp, tosa::TransposeConv2DOp>(op) &&
      b.isUnsigned())
    return b.refuse() << "unsigned integers are not supported";
  if (auto scatter = dyn_cast<tosa::ScatterOp>(op))
    if (failed(checkScatter(scatter, b)))
      return failure();
  // An exact result is one of those that INEXACT_ROUND allows.
  if (auto rescale = dyn_cast<tosa::RescaleOp>(op))
    if (rescale.getRoundingMode() == tosa::RoundingMode::INEXACT_ROUND)
      rescale.setRoundingMode(tosa::RoundingMode::SINGLE_ROUND);
  if (auto inferable = dyn_cast<InferShapedTypeOpInterface>(op))
    return inferResultTypes(inferable, b);
  return success();
}

LogicalResult UpstreamLowering::replace(Operation *op, TosaBuilder &b) const {
  if (failed(prepareForUpstream(op, b)))
    return failure();

  ConversionTarget target(*op->getContext());
  // Saying nothing about `op` makes it a candidate that may stay as it is.
  target.markUnknownOpDynamicallyLegal([op](Operation *other) {
    return other == op ? std::nullopt : std::optional(true);
  });
  DenseSet<Operation *> unconverted;
  ConversionConfig config;
  config.unlegalizedOps = &unconverted;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyPartialConversion(op, target, patterns, config)))
    return failure();
  if (!unconverted.empty())
    return b.refuse() << "not supported for "
                      << b.getFunctionType(op->getOperandTypes(),
                                           op->getResultTypes());
  return success();
}
