//===- SimplifyGenerics.cpp - Plain inputs and destinations ---------------===//

#include "ingot/Analysis/Combiner.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Normalize/DeadOps.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SIMPLIFYGENERICSPASS
#include "ingot/Normalize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns the scalar that every element of `operand` is, if there is one.
static Value getSplatScalar(OpBuilder &b, Value operand) {
  if (!isa<RankedTensorType>(operand.getType()))
    return operand;
  auto generic = View::of(operand).source.getDefiningOp<linalg::GenericOp>();
  if (!generic || generic.getNumResults() != 1 ||
      generic.getNumReductionLoops() != 0 ||
      !generic.getIndexingMapsArray().back().isPermutation())
    return {};
  Value scalar = generic.getBody()->getTerminator()->getOperand(0);
  if (scalar.getParentBlock() != generic.getBody())
    return scalar;
  auto constant = scalar.getDefiningOp<arith::ConstantOp>();
  return constant ? b.clone(*constant)->getResult(0) : Value();
}

/// Replaces the inputs of `op` that are the same everywhere with scalars.
static void inlineSplats(RewriterBase &rewriter, linalg::GenericOp op) {
  for (int64_t index = op.getNumDpsInputs() - 1; index >= 0; --index) {
    OpOperand *input = op.getDpsInputOperand(index);
    Value scalar = getSplatScalar(rewriter, input->get());
    if (!scalar)
      continue;
    rewriter.replaceAllUsesWith(op.getBody()->getArgument(index), scalar);
    if (!op.canOpOperandsBeDropped(input)) {
      // Some loop takes its extent from this input alone.
      input->set(buildEmpty(rewriter, op.getLoc(), getShape(input->get()),
                            scalar.getType()));
      continue;
    }
    eraseInput(op, index);
  }
  // A mask that is made from a constant condition is then a splat as well.
  for (auto select :
       llvm::make_early_inc_range(op.getBody()->getOps<arith::SelectOp>()))
    if (APInt holds; matchPattern(select.getCondition(), m_ConstantInt(&holds)))
      rewriter.replaceOp(select, holds.isZero() ? select.getFalseValue()
                                                : select.getTrueValue());
}

static void simplifyElementwiseInits(RewriterBase &rewriter,
                                     linalg::GenericOp op) {
  for (int64_t index : llvm::seq(op.getNumDpsInits())) {
    OpOperand *init = op.getDpsInitOperand(index);
    AffineMap map = op.getMatchingIndexingMap(init);
    if (!map.isPermutation())
      return;
    Value old = init->get();
    BlockArgument element = op.getMatchingBlockArgument(init);
    if (!old.getDefiningOp<tensor::EmptyOp>())
      init->set(buildEmptyLike(rewriter, op.getLoc(), old));
    if (element.use_empty())
      continue;
    int64_t inputs = op.getNumDpsInputs();
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    maps.insert(maps.begin() + inputs, map);
    op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    op.getInputsMutable().append(old);
    element.replaceAllUsesWith(
        op.getBody()->insertArgument(inputs, element.getType(), op.getLoc()));
  }
  AffineMap written = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (written.isIdentity())
    return;
  SmallVector<unsigned> order;
  for (unsigned axis : llvm::seq(written.getNumResults()))
    order.push_back(written.getDimPosition(axis));
  (void)linalg::interchangeGenericOp(rewriter, op, order);
  // That spells each loop's index as an affine map that picks another's.
  op.walk([&](affine::AffineApplyOp pick) {
    if (auto loop = dyn_cast<AffineDimExpr>(pick.getAffineMap().getResult(0)))
      rewriter.replaceOp(pick, pick.getOperand(loop.getPosition()));
  });
}

static void simplifyReductionInit(RewriterBase &rewriter, linalg::GenericOp op,
                                  OpOperand &init) {
  Location loc = op.getLoc();
  Value old = init.get();
  auto startFrom = [&](Value scalar) {
    init.set(linalg::FillOp::create(rewriter, loc, scalar,
                                    buildEmptyLike(rewriter, loc, old))
                 .getResult(0));
  };
  if (old.getDefiningOp<linalg::FillOp>())
    return;
  if (Value scalar = getSplatScalar(rewriter, old))
    return startFrom(scalar);

  std::optional<Combiner> combiner =
      Combiner::match(op.getMatchingYieldValue(&init)->get(),
                      op.getMatchingBlockArgument(&init));
  if (!combiner || op.getNumResults() != 1)
    return;
  startFrom(arith::ConstantOp::create(rewriter, loc, combiner->getIdentity()));

  rewriter.setInsertionPointAfter(op);
  Value reduced = op.getResult(0);
  int64_t rank = op.getRank(&init);
  auto combined = linalg::GenericOp::create(
      rewriter, loc, old.getType(), ValueRange{reduced, old},
      buildEmptyLike(rewriter, loc, old),
      SmallVector<AffineMap>(3, rewriter.getMultiDimIdentityMap(rank)),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &b, Location loc, ValueRange elements) {
        linalg::YieldOp::create(
            b, loc, combiner->build(b, loc, elements[0], elements[1]));
      });
  rewriter.replaceAllUsesExcept(reduced, combined.getResult(0), combined);
  rewriter.setInsertionPoint(combined);
  inlineSplats(rewriter, combined);
}

static void simplifyGeneric(RewriterBase &rewriter, linalg::GenericOp op) {
  rewriter.setInsertionPoint(op);
  if (op.getNumReductionLoops() == 0)
    simplifyElementwiseInits(rewriter, op);
  rewriter.setInsertionPoint(op);
  inlineSplats(rewriter, op);
  if (op.getNumReductionLoops() != 0)
    for (OpOperand &init : op.getDpsInitsMutable())
      simplifyReductionInit(rewriter, op, init);
}

/// Drops the results that nothing uses, such as the position of a maximum.
static void dropDeadResults(RewriterBase &rewriter, func::FuncOp function) {
  SmallVector<Operation *> generics;
  function.walk([&](linalg::GenericOp op) {
    if (op.getNumResults() > 1)
      generics.push_back(op);
  });
  if (generics.empty())
    return;
  RewritePatternSet patterns(function.getContext());
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  (void)applyOpPatternsGreedily(
      generics, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
  (void)runRegionDCE(rewriter, function->getRegions());
}

namespace {
struct SimplifyGenericsPass
    : ingot::impl::SimplifyGenericsPassBase<SimplifyGenericsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    dropDeadResults(rewriter, getOperation());
    getOperation().walk([&](linalg::GenericOp op) {
      if (op.hasPureTensorSemantics() && op.getNumResults() != 0)
        simplifyGeneric(rewriter, op);
    });
  }
};
} // namespace
