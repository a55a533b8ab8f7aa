//===- Vectorize.cpp - Register tiles become vector ops -------------------===//

#include "BodyEvaluator.h"
#include "StripLoop.h"
#include "ingot/Analysis/Combiner.h"
#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// One vector of the iteration space.
struct Point {
  SmallVector<Offset> indices;
  Lanes lanes;
};

/// An output that the reduction loops leave in place, and so in registers.
struct Accumulator {
  int64_t operand;
  std::optional<Combiner> combiner;
};

/// Vectorizes one generic. Accumulators are kept as a flat list, by interleaved
/// set, then by point, then by output.
class TileVectorizer {
public:
  TileVectorizer(linalg::GenericOp op, VectorAttr plan)
      : op(op), plan(plan), b(op.getLoc(), op) {}

  LogicalResult analyze();
  void build();

private:
  SmallVector<Point> getPoints(ArrayRef<Strip> strips) const;
  Value getPosition(const View &operand, const Point &point);
  SmallVector<Value> loadAll(const View &operand, ArrayRef<Point> points);
  SmallVector<Value> buildStep(ArrayRef<Point> points, ValueRange partial);
  SmallVector<Value> buildInnermost(ArrayRef<Point> points, const Offset &start,
                                    const Extent &extent, ValueRange partial);
  SmallVector<Value> buildBlocks(ArrayRef<Point> points, ValueRange partial);
  SmallVector<Value> buildReduction(size_t depth, ArrayRef<Point> points,
                                    ValueRange partial);
  SmallVector<Value> buildIdentities(size_t count);
  Value combine(size_t index, Value lhs, Value rhs);
  void buildTile(ArrayRef<Point> points);

  bool reducesLanes() const {
    return llvm::is_contained(reductions, plan.getLoop());
  }
  int64_t getNumSets() const {
    return reducesLanes() ? plan.getVectors() : plan.getInterleave();
  }

  linalg::GenericOp op;
  VectorAttr plan;
  ImplicitLocOpBuilder b;
  /// Each operand over all the loops, with a flat buffer as its source.
  SmallVector<View, 0> operands;
  Shape extents;
  /// Outermost first. The vector loop is last, if it is one of them.
  SmallVector<int64_t> reductions;
  SmallVector<int64_t> unrolled;
  SmallVector<Accumulator> accumulators;
};
} // namespace

LogicalResult TileVectorizer::analyze() {
  if (plan.getLoop() >= op.getNumLoops() ||
      !llvm::has_single_bit<uint64_t>(plan.getLanes()))
    return op.emitOpError("expected a vector loop below ")
           << op.getNumLoops() << " and lanes that are a power of two, found "
           << plan;
  if (Operation *scalarOp = findUnvectorizableOp(*op.getBody()))
    return scalarOp->emitOpError("cannot be vectorized");

  extents.resize(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    auto tile = operand.get().getDefiningOp<memref::ReinterpretCastOp>();
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!tile ||
        cast<BaseMemRefType>(tile.getSource().getType()).getShape().size() !=
            1 ||
        !map.isProjectedPermutation())
      return op.emitOpError("expected operand ")
             << operand.getOperandNumber()
             << " to be a memref.reinterpret_cast of a flat buffer, indexed by "
                "plain loops";
    View &view = operands.emplace_back(
        View{tile.getSource(), {}, {}, Shape(op.getNumLoops(), 0)});
    view.offset += Extent::of(tile.getMixedOffsets().front());
    for (unsigned axis : llvm::seq(map.getNumResults())) {
      extents[map.getDimPosition(axis)] =
          Extent::of(tile.getMixedSizes()[axis]);
      view.strides[map.getDimPosition(axis)] =
          Extent::of(tile.getMixedStrides()[axis]);
    }
  }

  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    if (iterator == utils::IteratorType::reduction)
      reductions.push_back(static_cast<int64_t>(loop));
    else if (std::cmp_not_equal(loop, plan.getLoop()))
      unrolled.push_back(static_cast<int64_t>(loop));
  }
  if (auto *found = llvm::find(reductions, plan.getLoop());
      found != reductions.end())
    std::rotate(found, found + 1, reductions.end());
  if (llvm::any_of(unrolled,
                   [&](int64_t loop) { return !extents[loop].isStatic(); }))
    return op.emitOpError(
        "expected a static extent for each loop that is unrolled");

  for (OpOperand &init : op.getDpsInitsMutable()) {
    int64_t number = init.getOperandNumber();
    if (!op.payloadUsesValueFromOperand(&init) || reductions.empty() ||
        llvm::any_of(reductions, [&](int64_t loop) {
          return operands[number].strides[loop] != 0;
        }))
      continue;
    accumulators.push_back(
        {number, Combiner::match(op.getMatchingYieldValue(&init)->get(),
                                 op.getMatchingBlockArgument(&init))});
    if (!accumulators.back().combiner &&
        (reducesLanes() || getNumSets() > 1 || plan.getBlock() != 0))
      return op.emitOpError("expected an associative reduction, as ")
             << plan << " reorders it";
  }
  return success();
}

/// Returns every combination of the unrolled loops with one of `strips`.
SmallVector<Point> TileVectorizer::getPoints(ArrayRef<Strip> strips) const {
  SmallVector<Point> rows{{SmallVector<Offset>(extents.size()), {}}};
  for (int64_t loop : unrolled)
    for (const Point &row : std::exchange(rows, {}))
      for (int64_t index : llvm::seq(extents[loop].getFactor()))
        rows.emplace_back(row).indices[loop] += index;

  // The operands of the inner of these two stay in registers, so it is the
  // shorter.
  bool rowsInner = rows.size() < strips.size();
  SmallVector<Point> points;
  for (size_t index : llvm::seq(rows.size() * strips.size())) {
    const Strip &strip =
        strips[rowsInner ? index / rows.size() : index % strips.size()];
    Point &point = points.emplace_back(
        rows[rowsInner ? index % rows.size() : index / strips.size()]);
    point.indices[plan.getLoop()] = strip.start;
    point.lanes = strip.lanes;
  }
  return points;
}

Value TileVectorizer::getPosition(const View &operand, const Point &point) {
  Offset position = operand.offset;
  for (auto [index, stride] : llvm::zip_equal(point.indices, operand.strides))
    position += index * stride;
  return position.buildValue(b, b.getLoc());
}

/// Loads `operand` at all of `points` as one transposed block, if they make
/// one.
SmallVector<Value> TileVectorizer::loadAll(const View &operand,
                                           ArrayRef<Point> points) {
  const Extent &stride = operand.strides[plan.getLoop()];
  int64_t lanes = plan.getLanes();
  if (stride == 0 || stride == 1 || unrolled.size() != 1 ||
      operand.strides[unrolled.front()] != 1 ||
      extents[unrolled.front()] != lanes || std::ssize(points) != lanes ||
      points.front().lanes.mask)
    return {};
  SmallVector<Value> block;
  Point column = points.front();
  for (int64_t lane = 0; lane < lanes;
       ++lane, column.indices[plan.getLoop()] += 1)
    block.push_back(loadStrided(b, operand.source, getPosition(operand, column),
                                1, column.lanes));
  transposeVectors(b, block);
  return block;
}

/// Runs the body once at each of `points`, and returns the new accumulators.
SmallVector<Value> TileVectorizer::buildStep(ArrayRef<Point> points,
                                             ValueRange partial) {
  SmallVector<SmallVector<Value>> transposed;
  for (const View &operand :
       ArrayRef(operands).take_front(op.getNumDpsInputs()))
    transposed.push_back(loadAll(operand, points));
  transposed.resize(operands.size());

  SmallVector<Value> updated;
  for (auto [index, point] : llvm::enumerate(points)) {
    SmallVector<Value> arguments(operands.size());
    for (auto [offset, accumulator] : llvm::enumerate(accumulators))
      arguments[accumulator.operand] = partial[updated.size() + offset];
    for (auto [operand, argument, block, declared] : llvm::zip_equal(
             operands, arguments, transposed, op.getBody()->getArguments())) {
      if (!block.empty())
        argument = block[index];
      else if (!argument && !declared.use_empty())
        argument = loadStrided(b, operand.source, getPosition(operand, point),
                               operand.strides[plan.getLoop()], point.lanes);
    }

    SmallVector<Value> yielded =
        evaluateBody(b, *op.getBody(), arguments, point.indices, plan.getLoop(),
                     point.lanes);
    for (auto [number, value] : llvm::zip(
             llvm::seq<int64_t>(op.getNumDpsInputs(), op->getNumOperands()),
             yielded)) {
      const View &output = operands[number];
      if (llvm::none_of(accumulators, [&](const Accumulator &a) {
            return a.operand == number;
          })) {
        storeStrided(b, value, output.source, getPosition(output, point),
                     output.strides[plan.getLoop()], point.lanes);
        continue;
      }
      updated.push_back(spread(b, value, plan.getLanes()));
      if (reducesLanes() && point.lanes.mask)
        updated.back() = arith::SelectOp::create(
            b, point.lanes.mask, updated.back(), arguments[number]);
    }
  }
  return updated;
}

SmallVector<Value> TileVectorizer::buildInnermost(ArrayRef<Point> points,
                                                  const Offset &start,
                                                  const Extent &extent,
                                                  ValueRange partial) {
  int64_t lanes = reducesLanes() ? plan.getLanes() : 1;
  int64_t group = reducesLanes() ? plan.getVectors() : plan.getUnroll();
  return buildStripLoop(b, start, extent, lanes, group, partial,
                        [&](ArrayRef<Strip> strips, ValueRange carried) {
                          SmallVector<Value> sets = carried;
                          size_t setSize = sets.size() / getNumSets();
                          for (auto [index, strip] : llvm::enumerate(strips)) {
                            SmallVector<Point> moved(points);
                            for (Point &point : moved) {
                              point.indices[reductions.back()] = strip.start;
                              if (reducesLanes())
                                point.lanes = strip.lanes;
                            }
                            auto set = MutableArrayRef(sets).slice(
                                index % getNumSets() * setSize, setSize);
                            llvm::copy(buildStep(moved, set), set.begin());
                          }
                          return sets;
                        });
}

/// Runs the innermost reduction loop in blocks that each start from the
/// identity.
SmallVector<Value> TileVectorizer::buildBlocks(ArrayRef<Point> points,
                                               ValueRange partial) {
  const Extent &extent = extents[reductions.back()];
  Value end = extent.buildValue(b, b.getLoc());
  Value block = arith::ConstantIndexOp::create(b, plan.getBlock());
  auto loop = scf::ForOp::create(
      b, arith::ConstantIndexOp::create(b, 0), end, block, partial,
      [&](OpBuilder &inner, Location, Value first, ValueRange totals) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPointToEnd(inner.getInsertionBlock());
        Value size = arith::MinUIOp::create(
            b, block, arith::SubIOp::create(b, end, first));
        Offset start;
        start += Extent::of(first);
        SmallVector<Value> sums = buildInnermost(
            points, start,
            extent.divide(plan.getBlock()) ? plan.getBlock() : Extent::of(size),
            buildIdentities(totals.size()));
        for (auto [index, sum] : llvm::enumerate(sums))
          sum = combine(index, totals[index], sum);
        scf::YieldOp::create(b, sums);
      });
  return loop.getResults();
}

SmallVector<Value> TileVectorizer::buildReduction(size_t depth,
                                                  ArrayRef<Point> points,
                                                  ValueRange partial) {
  int64_t loop = reductions[depth];
  if (loop == reductions.back())
    return plan.getBlock() != 0
               ? buildBlocks(points, partial)
               : buildInnermost(points, {}, extents[loop], partial);
  return buildStripLoop(b, {}, extents[loop], 1, 1, partial,
                        [&](ArrayRef<Strip> strips, ValueRange carried) {
                          SmallVector<Point> moved(points);
                          for (Point &point : moved)
                            point.indices[loop] = strips.front().start;
                          return buildReduction(depth + 1, moved, carried);
                        });
}

SmallVector<Value> TileVectorizer::buildIdentities(size_t count) {
  return llvm::map_to_vector(llvm::seq(count), [&](size_t index) {
    TypedAttr identity =
        accumulators[index % accumulators.size()].combiner->getIdentity();
    return spread(b, arith::ConstantOp::create(b, identity), plan.getLanes());
  });
}

/// Combines two partial results of the accumulator at `index` of the flat list.
Value TileVectorizer::combine(size_t index, Value lhs, Value rhs) {
  return accumulators[index % accumulators.size()].combiner->build(
      b, b.getLoc(), lhs, rhs);
}

/// Runs all the reduction loops at `points`, between loading and storing the
/// accumulators.
void TileVectorizer::buildTile(ArrayRef<Point> points) {
  if (reductions.empty()) {
    buildStep(points, {});
    return;
  }
  SmallVector<Value> initial;
  for (const Point &point : points)
    for (const Accumulator &accumulator : accumulators) {
      const View &output = operands[accumulator.operand];
      Value loaded = loadStrided(b, output.source, getPosition(output, point),
                                 output.strides[plan.getLoop()], point.lanes);
      initial.push_back(reducesLanes() ? loaded
                                       : spread(b, loaded, plan.getLanes()));
    }
  SmallVector<Value> partial = reducesLanes() ? SmallVector<Value>() : initial;
  partial.append(
      buildIdentities((initial.size() * getNumSets()) - partial.size()));
  partial = buildReduction(0, points, partial);

  // Pairwise, which is shorter in latency and in rounding error than in turn.
  for (size_t sets = getNumSets(); sets > 1; sets -= sets / 2)
    for (size_t index : llvm::seq(sets / 2 * initial.size()))
      partial[index] =
          combine(index, partial[index],
                  partial[index + ((sets - (sets / 2)) * initial.size())]);

  for (auto [index, value] :
       llvm::enumerate(MutableArrayRef(partial).take_front(initial.size()))) {
    if (reducesLanes()) {
      for (int64_t half = plan.getLanes() / 2; half >= 1; half /= 2) {
        Value low = vector::ShuffleOp::create(b, value, value,
                                              llvm::to_vector(llvm::seq(half)));
        Value high = vector::ShuffleOp::create(
            b, value, value, llvm::to_vector(llvm::seq(half, 2 * half)));
        value = combine(index, low, high);
      }
      value = combine(index, vector::ExtractOp::create(b, value, 0),
                      initial[index]);
    }
    const Point &point = points[index / accumulators.size()];
    const View &output =
        operands[accumulators[index % accumulators.size()].operand];
    storeStrided(b, value, output.source, getPosition(output, point),
                 output.strides[plan.getLoop()], point.lanes);
  }
}

void TileVectorizer::build() {
  if (reducesLanes())
    return buildTile(getPoints(Strip{{}, {plan.getLanes(), {}}}));
  buildStripLoop(b, {}, extents[plan.getLoop()], plan.getLanes(),
                 plan.getVectors(), {},
                 [&](ArrayRef<Strip> strips, ValueRange) {
                   buildTile(getPoints(strips));
                   return SmallVector<Value>();
                 });
}

namespace {
struct VectorizePass : ingot::impl::VectorizePassBase<VectorizePass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    auto plans = getIngotDialect(&getContext()).getVectorAttrHelper();
    WalkResult result = function.walk([&](linalg::GenericOp op) {
      if (!plans.isAttrPresent(op))
        return WalkResult::advance();
      TileVectorizer vectorizer(op, plans.getAttr(op));
      if (failed(vectorizer.analyze()))
        return WalkResult::interrupt();
      vectorizer.build();
      op.erase();
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();

    // LLVM keeps a stack buffer in registers only if it is made on entry.
    function.walk([&](memref::AllocaOp buffer) {
      if (buffer->getNumOperands() == 0 &&
          !buffer->getParentOfType<scf::ForallOp>())
        buffer->moveBefore(&function.front().front());
    });
  }
};
} // namespace
