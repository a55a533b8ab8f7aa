//===- FormViews.cpp - Data movement becomes ingot.view -------------------===//

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/HoistSizes.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_FORMVIEWSPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static Shape toExtents(ArrayRef<OpFoldResult> indices) {
  Shape extents;
  for (OpFoldResult index : indices)
    extents.push_back(Extent::of(index));
  return extents;
}

static View reshapeOrCopy(OpBuilder &b, Location loc, Value tensor,
                          ArrayRef<Extent> shape) {
  View view = View::of(buildReshape(b, loc, tensor, shape));
  // The type of a tensor that needed no view may hide what `shape` knows.
  view.sizes.assign(shape);
  return view;
}

/// Returns `outer`, whose source is a view, as a view of something else.
static View compose(OpBuilder &b, Location loc, View outer) {
  View inner = View::of(outer.source);
  if (outer.isReshape())
    return reshapeOrCopy(b, loc, outer.source, outer.sizes);
  if (inner.isDense()) {
    outer.source = inner.source;
    outer.offset += inner.offset;
  } else {
    outer.source = inner.buildCopy(b, loc);
  }
  return outer;
}

/// Returns the input of `op` in the order of its result, if `op` only copies
/// it.
static std::optional<View> matchCopy(linalg::GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() != 0)
    return std::nullopt;
  AffineMap written = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  auto element =
      dyn_cast<BlockArgument>(op.getBody()->getTerminator()->getOperand(0));
  if (!written.isPermutation() || !element ||
      element.getOwner() != op.getBody())
    return std::nullopt;
  std::optional<View> read =
      View::ofOperand(op, *op.getMatchingOpOperand(element));
  if (!read)
    return std::nullopt;
  SmallVector<int64_t> order;
  for (unsigned axis : llvm::seq(written.getNumResults()))
    order.push_back(written.getDimPosition(axis));
  return read->permute(order);
}

/// Returns the view that the result of `op` is, if it only moves data.
static std::optional<View> matchView(OpBuilder &b, Operation *op) {
  Location loc = op->getLoc();
  return TypeSwitch<Operation *, std::optional<View>>(op)
      .Case([&](ViewOp view) -> std::optional<View> {
        if (!view.getSource().getDefiningOp<ViewOp>())
          return std::nullopt;
        return compose(b, loc, View::of(view));
      })
      .Case([&](tensor::CastOp cast) -> std::optional<View> {
        if (!isa<RankedTensorType>(cast.getType()) ||
            !isa<RankedTensorType>(cast.getSource().getType()))
          return std::nullopt;
        return View::of(cast.getSource());
      })
      .Case([&](tensor::ExpandShapeOp expand) {
        return reshapeOrCopy(b, loc, expand.getSrc(),
                             toExtents(expand.getMixedOutputShape()));
      })
      .Case([&](tensor::CollapseShapeOp collapse) {
        Shape from = getShape(collapse.getSrc());
        Shape to;
        for (const ReassociationIndices &group :
             collapse.getReassociationIndices())
          to.push_back(
              product(ArrayRef(from).slice(group.front(), group.size())));
        return reshapeOrCopy(b, loc, collapse.getSrc(), to);
      })
      .Case([&](tensor::ReshapeOp reshape) -> std::optional<View> {
        auto type = dyn_cast<RankedTensorType>(reshape.getType());
        auto sizes = reshape.getShape().getDefiningOp<tensor::FromElementsOp>();
        if (type && type.hasStaticShape())
          return reshapeOrCopy(b, loc, reshape.getSource(), getShape(reshape));
        if (!type || !sizes)
          return std::nullopt;
        Shape shape;
        for (Value size : sizes.getElements())
          shape.push_back(Extent::of(size.getType().isIndex()
                                         ? size
                                         : b.createOrFold<arith::IndexCastOp>(
                                               loc, b.getIndexType(), size)));
        return reshapeOrCopy(b, loc, reshape.getSource(), shape);
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return View::of(slice.getSource()).slice(slice, slice.getDroppedDims());
      })
      .Case(matchCopy)
      .Default(std::optional<View>());
}

/// Makes `op` read a flat view, so that its position is plain arithmetic in
/// which the vectorizer can find the contiguous runs.
static void flattenExtract(RewriterBase &rewriter, tensor::ExtractOp op) {
  Location loc = op.getLoc();
  View view = View::of(op.getTensor());
  Offset position = view.offset;
  for (auto [index, stride] : llvm::zip(op.getIndices(), view.strides))
    position += Extent::of(index) * stride;
  op.getIndicesMutable().assign(position.buildValue(rewriter, loc));
  rewriter.setInsertionPointAfterValue(view.source);
  op.getTensorMutable().assign(
      buildReshape(rewriter, loc, view.source, product(getShape(view.source))));
}

static void formView(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    rewriter.replaceOp(
        op, Extent::of(dim.getResult()).buildValue(rewriter, op->getLoc()));
  } else if (isa<tensor::ExtractOp>(op) &&
             isa<linalg::GenericOp>(op->getParentOp())) {
    flattenExtract(rewriter, cast<tensor::ExtractOp>(op));
  } else if (std::optional<View> view = matchView(rewriter, op)) {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    rewriter.replaceOp(op, view->buildAs(rewriter, op->getLoc(), type));
  }
}

namespace {
struct FormViewsPass : ingot::impl::FormViewsPassBase<FormViewsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) { formView(rewriter, op); });
    getOperation().walk(hoistSizes);
  }
};
} // namespace
