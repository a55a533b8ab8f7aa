//===- SplitRows.cpp - Split a softmax or a norm --------------------------===//

#include "Pieces.h"
#include "Splits.h"
#include "ingot/Fuse/NestWriter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::ingot;

/// Keeps each product in `producer` from fusing with a sum, by writing it as an
/// fma with -0. Every pass over a row runs the producer again, and all must get
/// the same bits: two roundings of a logit near 1e6 differ by 3% in the result.
static void roundProducts(Operation *producer) {
  producer->walk([](arith::MulFOp product) {
    IRRewriter b(product);
    Value zero = arith::ConstantOp::create(
        b, product.getLoc(), b.getFloatAttr(product.getType(), -0.0));
    b.replaceOpWithNewOp<math::FmaOp>(product, product.getLhs(),
                                      product.getRhs(), zero);
  });
}

template <typename OpT>
static FusedOp splitRowOp(OpBuilder &b, Location loc, const Nest &nest,
                          OpFoldResult chunks) {
  // With no tail, the one result is the row op's own.
  Nest bare = nest;
  bare.tail = {};
  Value result = nest.anchor->getResult(0);
  bare.writes = {{result, getDenseAccess(nest, result, nest.getResultLoops())}};
  FusedOp first = buildFused(b, loc, [&](OpBuilder &inside) {
    auto row = writeNest(inside, loc, bare).front().getDefiningOp<OpT>();
    auto summarize =
        SummarizeOp::create(inside, loc, row.getInput(), row.getAxis(),
                            row.getStatistics(), chunks);
    row.erase();
    return SmallVector<Value>(summarize.getSummary());
  });
  roundProducts(first);

  FusedOp second = buildFused(
      b, loc, [&](OpBuilder &inside) { return writeNest(inside, loc, nest); });
  OpT row = *second.getOps<OpT>().begin();
  row.getSummaryMutable().assign(first.getResults());
  if (Operation *producer = row.getInput().getDefiningOp();
      producer && second->isProperAncestor(producer))
    roundProducts(producer);
  return second;
}

FusedOp ingot::splitRows(OpBuilder &b, Location loc, const Nest &nest,
                         const Chunking &chunking) {
  OpFoldResult chunks = chunking.buildNumChunks(b, loc);
  return isa<SoftmaxOp>(nest.anchor)
             ? splitRowOp<SoftmaxOp>(b, loc, nest, chunks)
             : splitRowOp<NormOp>(b, loc, nest, chunks);
}
