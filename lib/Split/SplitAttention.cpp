//===- SplitAttention.cpp - Attention with one query ----------------------===//

#include "Pieces.h"
#include "Replacement.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Split/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SPLITATTENTIONPASS
#include "ingot/Split/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Builds an attention as three groups. Of a dynamic number of queries, it
/// takes only the first.
class AttentionSplitter {
public:
  AttentionSplitter(OpBuilder &b, const Nest &nest)
      : b(b), nest(nest), op(cast<AttentionOp>(nest.anchor)), loc(op.getLoc()),
        type(nest.headResult.getType()) {}

  FusedOp build();

private:
  /// Returns the loops of the batch and of any queries beyond the first, and
  /// then one for each of `roles`.
  SmallVector<int64_t> getLoops(ArrayRef<Role> roles) const;

  /// Returns the sum of products along the last of `loops`, which belong to the
  /// attention as the accesses do. With `dropsNaN`, a NaN of `lhs` counts as 0.
  Nest getProducts(ScalarCode &code, ArrayRef<int64_t> loops, const Access &lhs,
                   const Access &rhs, bool dropsNaN);

  Value buildScores();
  Value buildWeights(Value scores);

  OpBuilder &b;
  const Nest &nest;
  AttentionOp op;
  Location loc;
  Type type;
};
} // namespace

static Access alongLoops(Access access, ArrayRef<int64_t> loops) {
  Shape strides = std::exchange(access.strides, {});
  for (int64_t loop : loops)
    access.strides.push_back(strides[loop]);
  return access;
}

static Value convertScalar(ScalarCode &code, Value scalar, Type type) {
  return convertScalarToDtype(code, code.getLoc(), scalar, type,
                              /*isUnsignedCast=*/false);
}

SmallVector<int64_t> AttentionSplitter::getLoops(ArrayRef<Role> roles) const {
  SmallVector<int64_t> loops = nest.getLoops(Role::Parallel);
  int64_t query = nest.getLoops(Role::Query).front();
  if (nest.loops[query].extent.getFactor() > 1)
    loops.push_back(query);
  for (Role role : roles)
    loops.push_back(nest.getLoops(role).front());
  return loops;
}

Nest AttentionSplitter::getProducts(ScalarCode &code, ArrayRef<int64_t> loops,
                                    const Access &lhs, const Access &rhs,
                                    bool dropsNaN) {
  Nest products;
  products.anchor = op;
  for (const Extent &extent : nest.getExtents(loops))
    products.loops.push_back({extent, Role::Parallel});
  products.loops.back().role = Role::Reduction;
  products.init = arith::ConstantOp::create(b, loc, b.getZeroAttr(type));
  products.headArgument = code.addFreeScalar(type);

  Value left = code.addFreeScalar(getElementTypeOrSelf(lhs.source));
  Value right = code.addFreeScalar(getElementTypeOrSelf(rhs.source));
  Value factor = convertScalar(code, left, type);
  if (dropsNaN)
    factor = buildPlainMaximum(code, loc, factor, products.init);
  Value product =
      arith::MulFOp::create(code, factor, convertScalar(code, right, type));
  products.headResult =
      arith::AddFOp::create(code, products.headArgument, product);
  products.head = code.getFormula();
  products.head.addRead({left, alongLoops(lhs, loops)});
  products.head.addRead({right, alongLoops(rhs, loops)});
  return products;
}

Value AttentionSplitter::buildScores() {
  ScalarCode code(loc);
  SmallVector<int64_t> loops = getLoops({Role::Key, Role::Depth});
  Nest scores = getProducts(code, loops, nest.operands[0], nest.operands[1],
                            /*dropsNaN=*/false);
  scores.tail = nest.head;
  scores.tail.addAlias(nest.headArgument, op);
  for (Element &read : scores.tail.reads)
    read.access = alongLoops(read.access, loops);
  scores.writes = {{nest.headResult, getDenseAccess(scores, nest.headResult,
                                                    scores.getResultLoops())}};
  scores.coalesce();
  auto buildBody = [&](OpBuilder &inside) {
    return writeNest(inside, loc, scores);
  };
  return buildFused(b, loc, buildBody).getResult(0);
}

Value AttentionSplitter::buildWeights(Value scores) {
  Shape shape = nest.getExtents(getLoops({Role::Key}));
  shape = {product(ArrayRef(shape).drop_back()), shape.back()};
  auto buildBody = [&](OpBuilder &inside) -> SmallVector<Value> {
    View rows{scores, {}, shape, getDenseStrides(shape)};
    return {SoftmaxOp::create(inside, loc, rows.build(inside, loc), 1)};
  };
  return buildFused(b, loc, buildBody).getResult(0);
}

FusedOp AttentionSplitter::build() {
  Access weights =
      getDenseAccess(nest, buildWeights(buildScores()), getLoops({Role::Key}));
  ScalarCode code(loc);
  Nest weighing = getProducts(code, getLoops({Role::Feature, Role::Key}),
                              weights, nest.operands[2], op.getNanAsZero());

  ScalarCode rounding(loc);
  Value total = rounding.addFreeScalar(type);
  Value element = convertScalar(rounding, total, op.getType().getElementType());
  // The tail keeps a dynamic number of queries, so it is a group of its own.
  Value totals;
  if (!nest.loops[nest.getLoops(Role::Query).front()].extent.isStatic())
    totals = buildTotals(b, loc, weighing);
  return buildFused(b, loc, [&](OpBuilder &inside) {
    if (!totals)
      totals = writeTotals(inside, loc, weighing);
    Formula tail = rounding.getFormula();
    tail.addRead(
        {total, getDenseAccess(nest, totals, getLoops({Role::Feature}))});
    return writeTail(inside, loc, nest, tail, element);
  });
}

/// Returns whether a GPU's attention kernel would have few blocks, each with a
/// long walk over the keys.
static bool starvesGpu(const Nest &nest, const Extent &queries,
                       const Extent &keys) {
  // More scores than this for each key would be a large share of the traffic.
  constexpr int64_t kFewQueries = 16;
  // In tiles of four queries, these make a block for half the multiprocessors.
  constexpr int64_t kFewRows = 256;
  // A block's steps over these take longer than the further launches.
  constexpr int64_t kManyKeys = 2048;
  Extent rows =
      product(nest.getExtents(nest.getLoops(Role::Parallel))) * queries;
  return rows.isStatic() && rows.getFactor() <= kFewRows &&
         queries.getFactor() <= kFewQueries && keys.getFactor() >= kManyKeys;
}

static bool splitAttention(FusedOp fused, const Nest &nest,
                           const Target &target) {
  if (!isa_and_present<AttentionOp>(nest.anchor))
    return false;
  const Extent &queries = nest.loops[nest.getLoops(Role::Query).front()].extent;
  const Extent &keys = nest.loops[nest.getLoops(Role::Key).front()].extent;
  // With as many queries as keys, one query is next to no work.
  bool mayBeOne = queries.getFactor() == 1 && queries != keys;
  if (!mayBeOne && !(target.isGpu() && queries.getFactor() > 1 &&
                     starvesGpu(nest, queries, keys)))
    return false;
  Location loc = fused.getLoc();
  return replaceGroup(
      fused,
      [&](OpBuilder &b) -> OpFoldResult {
        if (queries.isStatic())
          return b.getBoolAttr(true);
        Value count = queries.buildValue(b, loc);
        return getAsOpFoldResult(
            b.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq, count,
                                          Extent(1).buildValue(b, loc)));
      },
      [&](OpBuilder &b) { return AttentionSplitter(b, nest).build(); });
}

namespace {
struct SplitAttentionPass
    : ingot::impl::SplitAttentionPassBase<SplitAttentionPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    visitGroups(getOperation(), [&](FusedOp fused, const Nest &nest) {
      return splitAttention(fused, nest, *target);
    });
  }
};
} // namespace
