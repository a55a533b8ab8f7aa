//===- TileReduction.cpp - The loops around a tile's steps ----------------===//

#include "LaneReduction.h"
#include "TileVectorizer.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

static SmallVector<Value> buildUnrolledLoop(ImplicitLocOpBuilder &b,
                                            const Offset &start,
                                            const Extent &extent,
                                            int64_t unroll, ValueRange carried,
                                            StripBody body) {
  return buildStripLoop(b, start, extent, 1, unroll, carried, body);
}

/// The same, but each step of a turn walks a part of the range of its own.
static SmallVector<Value> buildSpreadLoop(ImplicitLocOpBuilder &b,
                                          const Offset &start,
                                          const Extent &extent, int64_t unroll,
                                          ValueRange carried, StripBody body) {
  std::optional<Extent> part = extent.divide(unroll);
  if (!part)
    return buildUnrolledLoop(b, start, extent, unroll, carried, body);
  return buildUnrolledLoop(b, start, *part, 1, carried,
                           [&](ArrayRef<Strip> first, ValueRange values) {
                             SmallVector<Strip> steps(unroll, first.front());
                             for (int64_t index : llvm::seq(unroll))
                               steps[index].start += *part * index;
                             return body(steps, values);
                           });
}

/// Returns whether each step multiplies a column of scalars by a row of
/// vectors.
bool TileVectorizer::isOuterProduct() const {
  return !reducesLanes() && llvm::any_of(operands, [&](const View &operand) {
    return operand.strides[plan.getLoop()] == 0 &&
           llvm::any_of(unrolled, [&](int64_t loop) {
             return operand.strides[loop] != 0;
           });
  });
}

/// Keeps later loads from starting early, or from reusing earlier ones, where a
/// full tile has no register for them. LLVM does both unless a fence parts
/// them; one that only binds the compiler costs no instruction.
void TileVectorizer::separateLoads() {
  LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acquire, "singlethread");
}

SmallVector<Value> TileVectorizer::buildVectorLoop(const Offset &start,
                                                   const Extent &extent,
                                                   ValueRange carried,
                                                   StripBody body) {
  return whole.scalable ? buildScalableStripLoop(b, target, start, extent,
                                                 whole.count, carried, body)
                        : buildStripLoop(b, start, extent, whole.count,
                                         plan.getVectors(), carried, body);
}

SmallVector<Value> TileVectorizer::buildInnermost(ArrayRef<Point> points,
                                                  const Offset &start,
                                                  const Extent &extent,
                                                  ValueRange partial) {
  auto buildSteps = [&](ArrayRef<Strip> strips, ValueRange carried) {
    SmallVector<Value> sets = carried;
    size_t setSize = sets.size() / getNumSets();
    for (auto [index, strip] : llvm::enumerate(strips)) {
      // With one point, the load that LLVM would hoist takes the register of a
      // coefficient.
      bool isAlone = whole.scalable && points.size() == 1 && !reducesLanes();
      if (isAlone || (index != 0 && (whole.scalable || isOuterProduct())))
        separateLoads();
      SmallVector<Point> moved(points);
      for (Point &point : moved) {
        point.indices[reductions.back()] = strip.start;
        if (reducesLanes())
          point.lanes = strip.lanes;
      }
      if (plan.getPrefetch() && index == 0)
        prefetch(operands[op.getNumDpsInputs() - 1], moved.front());
      auto set =
          MutableArrayRef(sets).slice(index % getNumSets() * setSize, setSize);
      llvm::copy(buildStep(moved, set), set.begin());
    }
    return sets;
  };
  if (reducesLanes())
    return buildVectorLoop(start, extent, partial, buildSteps);
  return (plan.getSpread() ? buildSpreadLoop : buildUnrolledLoop)(
      b, start, extent, plan.getUnroll(), partial, buildSteps);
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
    return spread(b, arith::ConstantOp::create(b, identity), whole);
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
      Value loaded = load(operands[accumulator.operand], point);
      initial.push_back(reducesLanes() ? loaded : spread(b, loaded, whole));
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
    const Accumulator &accumulator = accumulators[index % accumulators.size()];
    if (reducesLanes())
      value = combine(index, reduceLanes(b, value, *accumulator.combiner),
                      initial[index]);
    store(value, operands[accumulator.operand],
          points[index / accumulators.size()]);
  }
}

void TileVectorizer::build() {
  if (reducesLanes())
    return buildTile(getPoints(Strip{{}, whole}));
  buildVectorLoop({}, extents[plan.getLoop()], {},
                  [&](ArrayRef<Strip> strips, ValueRange) {
                    buildTile(getPoints(strips));
                    return SmallVector<Value>();
                  });
}
