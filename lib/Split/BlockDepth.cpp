//===- BlockDepth.cpp - Run a deep layer as several shallow ones ----------===//
//
// Each block is a dispatch of its own. Inside one kernel, a task would have to
// span many rows to reuse a block, which leaves too few for a large machine.
//
//===----------------------------------------------------------------------===//

#include "Pieces.h"
#include "Replacement.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Fuse/NestWriter.h"
#include "ingot/Nest/Convolution.h"
#include "ingot/Split/Passes.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_BLOCKDEPTHPASS
#include "ingot/Split/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Fewer rows read a panel so few times that they wait for memory in any case.
static constexpr int64_t kLeastBlockedRows = 32;

/// A register tile gives this share of the registers to a row of its panel.
static constexpr int64_t kPanelShareOfRegisters = 8;

/// A panel and the next one fit in L2 up to a half each. Blocks cost a pass
/// over the sums, so they start only there, and then leave half of L2 to the
/// rows.
static constexpr int64_t kPanelsInL2 = 2;
static constexpr int64_t kBlocksInL2 = 4;

/// The bytes that a weight starts at.
using WeightPlace = std::pair<Attribute, int64_t>;

static WeightPlace getPlace(WeightOp op) {
  return {op.getValue().getData(), op.getValue().getOffset()};
}

/// Returns the weight of `nest`, if that is a matmul of floats with many rows.
static WeightOp findLayerWeight(const Nest &nest) {
  int64_t columns = nest.getInnermostLoop();
  std::optional<Contraction> layer = Contraction::of(nest, columns);
  if (!layer || !isa<FloatType>(nest.init.getType()) ||
      layer->depth.size() != 1 || !nest.loops.back().extent.isStatic() ||
      Convolution::of(nest, columns) ||
      product(nest.getExtents(layer->left.outer)).estimate() <
          kLeastBlockedRows ||
      layer->right.formula.reads.size() != 1 ||
      nest.findBound(layer->depth.front()))
    return {};
  Value source = layer->right.formula.reads.front().access.source;
  return source ? source.getDefiningOp<WeightOp>() : nullptr;
}

/// Builds the groups of `nest` for each `block` steps of its last loop, and
/// returns the last. Each adds its sums to those of the one before.
static FusedOp buildDepthBlocks(OpBuilder &b, Location loc, const Nest &nest,
                                int64_t block) {
  int64_t loop = nest.getNumLoops() - 1;
  int64_t depth = nest.loops[loop].extent.getFactor();
  Combiner combiner = *nest.getCombiner();
  Value total = nest.anchor->getResult(0);
  Access dense = getDenseAccess(nest, total, nest.getResultLoops());
  Value zero = arith::ConstantOp::create(b, loc, combiner.getIdentity());

  ScalarCode step(loc);
  Value term = step.addFreeScalar(nest.init.getType());
  Value earlier = step.addFreeScalar(nest.init.getType());
  Value sum = combiner.build(step, loc, term, earlier);

  Nest results = getResultNest(nest);
  SmallVector<int64_t> loops = results.getResultLoops();
  FusedOp last;
  for (int64_t first = 0; first < depth; first += block) {
    Nest part = getPart(nest, loop, first, std::min(block, depth - first));
    if (last)
      part.init = zero;
    if (first + block < depth) {
      part.tail = {};
      part.writes = {{total, dense}};
    }
    last = buildFused(b, loc, [&](OpBuilder &inside) {
      Formula code = last ? step.getFormula() : Formula();
      Value totals = writeTotals(inside, loc, part);
      code.addRead({term, getDenseAccess(results, totals, loops)});
      if (last)
        code.addRead(
            {earlier, getDenseAccess(results, last.getResult(0), loops)});
      return writeTail(inside, loc, part, code, last ? sum : term);
    });
  }
  return last;
}

namespace {
struct BlockDepthPass : ingot::impl::BlockDepthPassBase<BlockDepthPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->isGpu() || target->isRISCV())
      return;
    // A weight with several readers is stored once only if it stays whole.
    DenseMap<WeightPlace, unsigned> readers;
    getOperation().walk([&](WeightOp op) {
      readers[getPlace(op)] += op.getResult().getNumUses();
    });

    int64_t lanes = target->vectorBytes / sizeof(float) *
                    target->vectorRegisters / kPanelShareOfRegisters;
    visitGroups(getOperation(), [&](FusedOp fused, const Nest &nest) {
      WeightOp weight = findLayerWeight(nest);
      if (!weight || readers.lookup(getPlace(weight)) > 1)
        return false;
      int64_t depth = nest.loops.back().extent.getFactor();
      // A panel of this many steps would fill L2.
      int64_t steps = target->l2Bytes / lanes /
                      getElementBytes(weight.getType().getElementType());
      if (depth <= steps / kPanelsInL2)
        return false;
      int64_t blocks = llvm::divideCeilSigned(depth, steps / kBlocksInL2);
      int64_t block =
          llvm::alignTo(llvm::divideCeilSigned(depth, blocks), lanes);
      return replaceGroup(
          fused, [](OpBuilder &b) { return b.getBoolAttr(true); },
          [&](OpBuilder &b) {
            return buildDepthBlocks(b, fused.getLoc(), nest, block);
          });
    });
  }
};
} // namespace
