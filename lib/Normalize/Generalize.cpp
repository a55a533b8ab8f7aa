//===- Generalize.cpp - Computations become linalg.generic ----------------===//

#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_GENERALIZEPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Unlike upstream's, this also takes `linalg.map`.
static void generalizeNamed(RewriterBase &rewriter, linalg::LinalgOp op) {
  auto generic = linalg::GenericOp::create(
      rewriter, op.getLoc(), op->getResultTypes(), op.getDpsInputs(),
      op.getDpsInits(), op.getIndexingMapsArray(), op.getIteratorTypesArray());
  generic.getRegion().takeBody(op->getRegion(0));
  for (OpOperand &operand : llvm::drop_begin(
           op->getOpOperands(), generic.getBody()->getNumArguments()))
    generic.getBody()->addArgument(getElementTypeOrSelf(operand.get()),
                                   op.getLoc());
  rewriter.replaceOp(op, generic);
}

/// The scalar is an operand and not a capture, because CSE hashes only
/// operands, and would compare every splat of a shape with every other.
static void generalizeSplat(RewriterBase &rewriter, Operation *op, Value scalar,
                            ValueRange dynamicSizes) {
  Value empty = tensor::EmptyOp::create(
      rewriter, op->getLoc(), op->getResult(0).getType(), dynamicSizes);
  auto fill = rewriter.replaceOpWithNewOp<linalg::FillOp>(op, scalar, empty);
  rewriter.setInsertionPoint(fill);
  generalizeNamed(rewriter, fill);
}

static void generalizeConstant(RewriterBase &rewriter, Operation *op,
                               Attribute value) {
  if (auto splat = dyn_cast<SplatElementsAttr>(value)) {
    Value scalar = arith::ConstantOp::create(rewriter, op->getLoc(),
                                             splat.getSplatValue<TypedAttr>());
    generalizeSplat(rewriter, op, scalar, {});
  } else if (isa<arith::ConstantOp>(op)) {
    rewriter.replaceOpWithNewOp<WeightOp>(
        op, makeWeight(cast<ElementsAttr>(value)));
  }
}

static void generalizeGenerate(RewriterBase &rewriter, tensor::GenerateOp op) {
  RankedTensorType type = op.getType();
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(), type,
                                        op.getDynamicExtents());
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, type, ValueRange(), empty,
      rewriter.getMultiDimIdentityMap(type.getRank()),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &b, Location loc, ValueRange) {
        Block &body = op.getBody().front();
        IRMapping mapping;
        for (BlockArgument index : body.getArguments())
          mapping.map(index,
                      linalg::IndexOp::create(b, loc, index.getArgNumber()));
        for (Operation &scalarOp : body.without_terminator())
          b.clone(scalarOp, mapping);
        linalg::YieldOp::create(
            b, loc,
            mapping.lookupOrDefault(body.getTerminator()->getOperand(0)));
      });
}

/// Returns whether a size of `result` is known only once its op has run.
static bool hidesSize(Value result) {
  return llvm::any_of(getShape(result), [&](const Extent &size) {
    return !size.isStatic() && size.getAtoms().front().value == result;
  });
}

static void decomposePad(tensor::PadOp op) {
  // The pattern takes a pattern rewriter, but needs nothing of a driver.
  PatternRewriter patternRewriter(op.getContext());
  patternRewriter.setInsertionPoint(op);
  (void)linalg::DecomposePadOpPattern(op.getContext())
      .matchAndRewrite(op, patternRewriter);
}

/// Upstream's decomposition composes each offset as one affine expression of
/// all the sizes before it, which takes cubic time.
static void decomposeConcat(RewriterBase &rewriter, tensor::ConcatOp op) {
  Location loc = op.getLoc();
  auto axis = static_cast<int64_t>(op.getDim());
  SmallVector<OpFoldResult> starts;
  Value end = Extent(0).buildValue(rewriter, loc);
  for (Value input : op.getInputs()) {
    starts.push_back(getAsOpFoldResult(end));
    end = rewriter.createOrFold<arith::AddIOp>(
        loc, end, Extent::of(input, axis).buildValue(rewriter, loc));
  }
  RankedTensorType type = op.getResultType();
  SmallVector<Value> sizes;
  for (int64_t other : llvm::seq(type.getRank()))
    if (type.isDynamicDim(other))
      sizes.push_back(other == axis ? end
                                    : Extent::of(op.getInputs().front(), other)
                                          .buildValue(rewriter, loc));

  Value whole = tensor::EmptyOp::create(rewriter, loc, type, sizes);
  SmallVector<OpFoldResult> offsets(type.getRank(), rewriter.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(type.getRank(), rewriter.getIndexAttr(1));
  for (auto [input, start] : llvm::zip_equal(op.getInputs(), starts)) {
    offsets[axis] = start;
    whole = tensor::InsertSliceOp::create(
        rewriter, loc, input, whole, offsets,
        tensor::getMixedSizes(rewriter, loc, input), strides);
  }
  rewriter.replaceOp(op, whole);
}

/// Rewrites the ops whose replacements hold named linalg ops.
static LogicalResult decomposeLayoutOp(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    FailureOr<linalg::LowerPackResult> lowered = linalg::lowerPack(
        rewriter, pack, /*lowerPadLikeWithInsertSlice=*/false);
    // The walk does not come back for the new pad.
    return failed(lowered) ? failure()
                           : decomposeLayoutOp(rewriter, lowered->padOp);
  }
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    return linalg::lowerUnPack(rewriter, unpack,
                               /*lowerUnpadLikeWithExtractSlice=*/false);
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    if (hidesSize(pad) || !pad.getConstantPaddingValue())
      decomposePad(pad);
    return success();
  }
  if (auto concat = dyn_cast<tensor::ConcatOp>(op); concat && hidesSize(concat))
    decomposeConcat(rewriter, concat);
  return success();
}

/// Spells out the sizes of a reshape whose shape is data.
static void listSizes(RewriterBase &rewriter, tensor::ReshapeOp op) {
  auto type = cast<RankedTensorType>(op.getType());
  if (type.hasStaticShape() ||
      op.getShape().getDefiningOp<tensor::FromElementsOp>())
    return;
  Location loc = op.getLoc();
  SmallVector<Value> sizes;
  for (int64_t axis : llvm::seq(type.getRank()))
    sizes.push_back(tensor::ExtractOp::create(
        rewriter, loc, op.getShape(), Extent(axis).buildValue(rewriter, loc)));
  op.getShapeMutable().assign(
      tensor::FromElementsOp::create(rewriter, loc, sizes));
}

/// Picks among all sizes, since a size can be traced only along a known axis.
static void selectSize(RewriterBase &rewriter, tensor::DimOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getSource().getType());
  if (!type || llvm::is_contained(llvm::seq(type.getRank()),
                                  op.getConstantIndex().value_or(-1)))
    return;
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  auto build = [&](const Extent &x) { return x.buildValue(rewriter, loc); };
  Value chosen = CheckedIndexOp::create(rewriter, loc, op.getIndex(),
                                        build(type.getRank()));
  Value result = build(0);
  for (auto [axis, size] : llvm::enumerate(getShape(op.getSource()))) {
    Value isChosen =
        arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::eq, chosen,
                              build(static_cast<int64_t>(axis)));
    result =
        arith::SelectOp::create(rewriter, loc, isChosen, build(size), result);
  }
  rewriter.replaceOp(op, result);
}

static void generalize(RewriterBase &rewriter, Operation *op) {
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return selectSize(rewriter, dim);
  if (op->getNumResults() == 0 ||
      !isa<RankedTensorType>(op->getResult(0).getType()))
    return;
  rewriter.setInsertionPoint(op);
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp constant) {
        if (getElementTypeOrSelf(constant.getType()).isIntOrIndexOrFloat())
          generalizeConstant(rewriter, op, constant.getValue());
      })
      .Case([&](WeightOp weight) {
        if (isa<DenseElementsAttr>(weight.getValue().getData()) &&
            getElementTypeOrSelf(weight.getValue().getData()) ==
                weight.getType().getElementType())
          generalizeConstant(rewriter, op, weight.getValue().getData());
      })
      .Case([&](tensor::SplatOp splat) {
        generalizeSplat(rewriter, op, splat.getInput(),
                        splat.getDynamicSizes());
      })
      .Case([&](tensor::BitcastOp cast) {
        rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, cast.getType(),
                                                      cast.getSource());
      })
      .Case([&](tensor::ReshapeOp reshape) { listSizes(rewriter, reshape); })
      .Case([&](tensor::GenerateOp generate) {
        generalizeGenerate(rewriter, generate);
      })
      .Case([&](linalg::LinalgOp named) {
        if (!isa<linalg::GenericOp>(op))
          generalizeNamed(rewriter, named);
      });
}

namespace {
struct GeneralizePass : ingot::impl::GeneralizePassBase<GeneralizePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      if (failed(decomposeLayoutOp(rewriter, op)))
        return op->emitOpError("is not supported with these dynamic sizes");
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    getOperation().walk([&](Operation *op) { generalize(rewriter, op); });
  }
};
} // namespace
